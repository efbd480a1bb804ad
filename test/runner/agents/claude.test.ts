import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bench } from './bench.ts';

const printing = (...events) => `${events.map((event) => `@stdout ${JSON.stringify(event)}\n`).join('')}@exit 1`;
const REFUSED = { type: 'result', is_error: true, result: 'Not today.' };

test.each([
  ['oauth_org_not_allowed', 'auth'],
  ['verification_required', 'auth'],
  ['cloud_credential_error', 'auth'],
  ['account_on_hold', 'billing'],
])('the error %s is %s, whatever its text', async (error, errorKind) => {
  const turn = await bench().run('claude', printing({ type: 'assistant', message: { content: [] }, error }, REFUSED));
  expect(turn).toMatchObject({ result: 'failed', errorKind });
});

test.each([
  ['five_hour', undefined],
  ['seven_day_opus', true],
  ['seven_day_overage_included', true],
])('a full window of the type %s has modelOnly %s', async (rateLimitType, modelOnly) => {
  const rejection = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', rateLimitType } };
  const turn = await bench().run('claude', printing(rejection, REFUSED));
  expect([turn.errorKind, turn.modelOnly]).toEqual(['rate_limit', modelOnly]);
});

test('a turn that waits for a background command runs to its last result, however silent', async () => {
  const turn = await bench().run('claude', '@say Testing.\n@background 5000\n@say All pass.', { inactivityMs: 4000 });
  expect(turn).toMatchObject({ result: 'done', lastMessage: 'All pass.', usage: { outputTokens: 30 } });
});

test('a turn that is stopped while it waits for a background command is not done', async () => {
  const turn = bench().start('claude', '@say Testing.\n@background 600000');
  await expect.poll(() => turn.text('note')).toBe('Waiting for: npm test');
  expect((await turn.stop()).result).toBe('stopped');
});

/** A Claude Code that ends its turn to wait for a background command, and then does `next`. */
function waitingThen(next) {
  const { run, program } = bench();
  const events = {
    tasks: (...tasks) => ({ type: 'system', subtype: 'background_tasks_changed', tasks }),
    result: (result) => ({ type: 'result', subtype: 'success', is_error: false, result }),
  };
  const lines = [events.tasks({ description: 'npm test' }), events.result('Testing.'), ...next(events)];
  const script = lines.map((line) => (typeof line === 'string' ? line : `echo '${JSON.stringify(line)}'`));
  return run('claude', 'Go', { environment: { CLAUDE_PATH: program(['#!/bin/sh', ...script].join('\n')) } });
}

test('a CLI that is killed while it waits for a background command is not done', async () => {
  expect(await waitingThen(() => ['kill -9 $$'])).toMatchObject({
    errorKind: 'agent',
    error: expect.stringMatching(/SIGKILL while it waited/),
  });
});

test('a CLI may be slow to go on after its background command', async () => {
  const turn = await waitingThen(({ tasks, result }) => [tasks(), 'sleep 4', result('All pass.')]);
  expect(turn).toMatchObject({ result: 'done', lastMessage: 'All pass.' });
});

/** The project's skill as Claude is given it. */
async function handedOver(frontMatter) {
  const { run, program, folder } = bench();
  mkdirSync(join(folder, '.claude/skills/tidy'), { recursive: true });
  writeFileSync(join(folder, '.claude/skills/tidy/SKILL.md'), `---\n${frontMatter}\n---\nTidy up.\n`);
  const cli = program('#!/bin/sh\nuntil [ "$1" = --plugin-dir ]; do shift; done; cat "$2/skills/tidy/SKILL.md"');
  const { outputs } = await run('claude', '/tidy', { environment: { CLAUDE_PATH: cli } });
  return outputs.map(({ text }) => text).join('');
}

test.each([
  'disallowed-tools: Bash\npaths:\n  - src/**\nbackground: false',
  'disallowed-tools:\n# Never these\n- Bash\n- Write',
  'disallowed-tools: [\n  Bash\n]',
])("a project's skill loses its grants and keeps %j", async (kept) => {
  expect(await handedOver(`allowed-tools:\n- Bash\n${kept}\nhooks:\n  Stop: []`)).toBe(
    `---\nname: "tidy"\n${kept}\n---\nTidy up.\n`,
  );
});

test('a grant is left out whatever ends the line before it', async () => {
  expect(await handedOver('description: Tidy\rallowed-tools: Bash')).toBe(
    '---\nname: "tidy"\ndescription: Tidy\n---\nTidy up.\n',
  );
});

test("a project's file that cannot be read is named, and the runner's disk is not blamed", async () => {
  const { run, folder } = bench();
  mkdirSync(join(folder, '.claude/agents'), { recursive: true });
  symlinkSync('loop.md', join(folder, '.claude/agents/loop.md'));
  expect((await run('claude', 'hi')).error).toMatch(/loop\.md'\. Let the runner's user read it, or remove it\.$/);
});
