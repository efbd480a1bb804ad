// No agent's text can drive the terminal, whichever command shows it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import which from 'which';
import { shellWord } from '../../src/protocol/text.ts';
import { PROGRAM } from '../e2e/harness.ts';
import { sandboxWithUp } from './sandbox.ts';

// It sets the window's title and the clipboard, clears the screen by a one-byte CSI, rubs text out and reverses it.
const SEQUENCES = '\u001b]0;title\u0007\u001b]52;c;aGk=\u001b\\\u009b2J\b\u202e';
const MARKED = `marked${SEQUENCES}`;
const OBEYED = /[^\P{Cc}\t\r\n]|\u202e/u;

const { up, start, folder, agents } = sandboxWithUp();
const ids = {};

beforeAll(async () => {
  writeFileSync(join(folder, 'README'), 'Hello\n');
  const git = execa({ cwd: folder, extendEnv: false, env: agents.environment });
  await git`git init --quiet`;
  await git`git add .`;
  await git`git -c user.name=Test -c user.email=test@example.com commit --quiet --message Start`;
  const steps = ['run', 'stderr', 'write notes.txt', 'say'].map((step) => `@${step} ${MARKED}`).join('\n');
  for (const [name, payload] of [
    ['DONE', { prompt: steps, worktree: true }],
    ['FAILED', { prompt: `@fail ${MARKED}` }],
  ]) {
    const { jobs } = up.client;
    ids[name] = (await jobs.submit({ type: 'session', title: MARKED, payload: { cwd: folder, ...payload } })).id;
    await jobs.wait(ids[name]);
  }
});

/** With `script`, where it is util-linux's, the command has a real terminal. NO_COLOR keeps Bifrost's own colours away. */
function onTerminal(args) {
  const command = [process.execPath, PROGRAM, ...args];
  const line = command.map(shellWord).join(' ');
  const program =
    process.platform === 'linux' && which.sync('script', { nothrow: true })
      ? ['script', '-qc', line, '/dev/null']
      : command;
  return start([], { program, env: { NO_COLOR: '1' } }).exited;
}

test.each([
  'list',
  'list --json',
  'show DONE',
  'show FAILED',
  'logs DONE',
  'logs DONE --follow',
  'logs DONE --follow --json',
  'why FAILED',
  'diff DONE',
  'report',
  'retry FAILED --follow',
  'export -',
])('bifrost %s shows the text without its escape sequences', async (line) => {
  const { stdout, stderr } = await onTerminal(line.split(' ').map((word) => ids[word] ?? word));
  expect(stdout + stderr).toContain('marked');
  expect(stdout + stderr).not.toMatch(OBEYED);
});
