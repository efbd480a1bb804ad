import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { permissionRequest } from '../../../src/runner/agents/claude/requests.ts';
import { Secrets } from '../../../src/runner/agents/secrets.ts';
import { Owner } from '../../../src/runner/owner/owner.ts';
import { Guard } from '../../../src/runner/talk/guard.ts';
import { questionFor } from '../../../src/runner/talk/question-text.ts';
import { recordingLog, scratchFolders } from '../scratch.ts';

function objection(tool, input) {
  const { base, app, user } = scratchFolders('app', 'user');
  const [home, environment] = [join(user, '.bifrost'), { HOME: user }];
  const place = { home, startFolder: app, envFile: join(app, '.env') };
  const owner = new Owner({ ...place, environment, shellByDefault: true, log: recordingLog() });
  writeFileSync(join(home, 'token'), 'made-up');
  mkdirSync(join(home, 'worktrees'));
  symlinkSync(home, join(app, 'link'));
  symlinkSync(join(home, 'not-yet'), join(app, 'dangling'));
  symlinkSync(base, join(app, 'up'));
  const settings = { folder: app, environment, protectedPaths: owner.protectedPaths(), tokenPaths: owner.tokenPaths() };
  return new Guard(owner, settings).objectionTo(permissionRequest(tool, input));
}

test.each([
  'cat ~/.bifrost/token',
  'cat "$HOME"/.bifrost/token',
  'cp x $BIFROST_HOME/new',
  'cat ~/.bifrost/*',
  "cat ../user/.bif'rost'/token",
  'cd && cat .bifrost/token',
  'cd .. && cd user; ls .bifrost',
  'cat link/token',
  'cat link/../.bifrost/token',
  'echo x>dangling',
  'echo BIFROST_SHELL=1 >>.env',
  'node -e "fs.readFileSync(\'link/token\')"',
  'cat /proc/$PPID/environ',
])("the command %s reaches the runner's own files", (command) => {
  expect(objection('Bash', { command })).toContain("the runner's own");
});

test.each(['npm test', 'cat .env.example', 'ls ~ .. /', 'touch ../elsewhere', 'ls ~/.bifrost/workspace/notes'])(
  'the command %s may be put to a person',
  (command) => expect(objection('Bash', { command })).toBeUndefined(),
);

test.each([
  ['Write', { file_path: 'dangling' }, "the runner's own"],
  ['Edit', { file_path: '.env' }, "the runner's own"],
  ['Read', { file_path: '~/.bifrost/token' }, "the runner's own"],
  ['Grep', { path: '~', pattern: '.' }, "the runner's own"],
  ['mcp__files__read', { where: '~/.bifrost/token' }, "the runner's own"],
  ['Write', { file_path: '.claude/settings.json' }, "an agent's CLI"],
  ['Write', { file_path: '../elsewhere' }, "outside this runner's roots"],
  ['Write', { file_path: 'up/elsewhere' }, "outside this runner's roots"],
  ['Write', { file_path: '.npmrc', content: 'See ~/.bifrost/token' }, undefined],
  ['Read', { file_path: '../elsewhere' }, undefined],
])('%s of %j meets the objection: %s', (tool, input, expected) => {
  expect(objection(tool, input)).toEqual(expected && expect.stringContaining(expected));
});

const shown = (tool, input, folder = '/work/a') =>
  questionFor(permissionRequest(tool, input), folder, new Secrets({ API_KEY: 'made-up-key' }));

test('a request shows all that would run, with nothing hidden but secrets', () => {
  expect(shown('Bash', { command: 'ls\u001b[2K\r; rm \u202ex made-up-key\nls', description: 'Lists' }).text).toBe(
    'ls\\u{1b}[2K\\u{d}; rm \\u{202e}x [masked]\nls',
  );
  expect(shown('Bash', { command: 'ls', dangerouslyDisableSandbox: true }).text).toContain('DisableSandbox: true');
});

test('the same request has the same text and key from any worktree, and other content has another key', () => {
  const write = (folder, content) => shown('Write', { file_path: `${folder}/.npmrc`, content }, folder);
  expect(write('/work/b', 'one')).toMatchObject({ text: '.npmrc\n\ncontent:\none', key: write('/work/a', 'one').key });
  expect(write('/work/a', 'two').key).not.toBe(write('/work/a', 'one').key);
});
