import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import which from 'which';
import { COMMANDS } from '../../../src/cli/command-list.ts';
import { createSandbox, PROGRAM } from '../../e2e/harness.ts';

const sandbox = createSandbox();
afterAll(sandbox.close);

const bin = sandbox.newFolder('bin');
writeFileSync(join(bin, 'bifrost'), `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@"\n`, { mode: 0o755 });
writeFileSync(join(sandbox.folder, 'backup.jsonl'), '');
const env = { PATH: `${bin}:/usr/bin:/bin` };

async function suggested(line) {
  const { stdout } = await sandbox.bifrost(['completion', 'suggest', '--', ...line.split(' ')]);
  return stdout.match(/^\S+/gm) ?? [];
}

test('every command is suggested', async () => {
  expect(await suggested('')).toEqual([...COMMANDS.map(({ name }) => name), 'help']);
});

test.each([
  ['help exp', ['explain', 'export']],
  ['--url http://plane.test tok', ['token']],
  ['token create ci --role ', ['admin', 'client', 'runner']],
  ['submit Hello --js', ['--json']],
  ['submit -b c', ['claude', 'codex']],
  ['submit --title --back', []],
  ['completion ', ['bash', 'zsh', 'fish', 'help']],
  ['land --all --method ', ['merge', 'rebase', 'squash']],
  ['changes --state l', ['landed', 'landing']],
  ['nonsense ', []],
])('after "%s" come %j', async (line, words) => {
  expect((await suggested(line)).sort()).toEqual(words.sort());
});

/** Types the line and a tab into a shell on a terminal of its own, and prints what the line has become. */
const TYPIST = `
zmodload zsh/zpty
zpty shell "$1"
zpty -w shell "$2"
zpty -w shell 'echo "rea""dy"'
zpty -r shell seen '*ready*'
zpty -w -n shell "$3"$'\\t\\C-aecho "be""gin" \\C-e "e""nd"\\n'
zpty -r shell seen '*begin * end*'
zpty -d shell
print -r -- "\${\${seen##*begin }% end*}"`;

const typedInto = (shell, setup) => async (line) => {
  const program = [which.sync('zsh'), '-fc', TYPIST, 'typist'];
  return (await sandbox.start([shell, setup, line], { program, env }).exited).stdout.trim();
};

async function completedByFish(line) {
  const script = 'bifrost completion fish | source; complete --do-complete $argv[1]';
  const { stdout } = await sandbox.start([line], { program: [which.sync('fish'), '-Nc', script], env }).exited;
  return line.replace(/\S*$/, stdout.match(/^\S+/gm).join());
}

describe.each([
  ['bash', 'zsh', typedInto('bash --norc', 'eval "$(bifrost completion bash)"')],
  [
    'zsh',
    'zsh',
    typedInto('zsh -f', 'bindkey -e; autoload -U compinit; compinit -u -D; eval "$(bifrost completion zsh)"'),
  ],
  ['fish', 'fish', completedByFish],
])('in %s', (_, needed, complete) => {
  test.skipIf(!which.sync(needed, { nothrow: true })).each([
    ['bifrost subm', 'bifrost submit'],
    ['bifrost token rev', 'bifrost token revoke'],
    ['bifrost submit --backend gem', 'bifrost submit --backend gemini'],
    ['bifrost submit --backend=gem', 'bifrost submit --backend=gemini'],
    ['bifrost import back', 'bifrost import backup.jsonl'],
  ])('"%s" becomes "%s"', async (line, completed) => {
    expect(await complete(line)).toBe(completed);
  });
});
