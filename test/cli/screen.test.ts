// What a person sees on a terminal of the usual size.
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-list.ts';
import { PROGRAM } from '../e2e/harness.ts';
import { FAKE_TWO_WAY_CLI } from '../fakes/fake-agents.ts';
import { sandboxWithUp } from './sandbox.ts';

const { bifrost, up } = sandboxWithUp({ env: { CLAUDE_PATH: FAKE_TWO_WAY_CLI } });

const SIZED = 'stty cols 80 rows 24; exec "$@"';
const ON_TERMINAL = 'import pty, sys; pty.spawn(sys.argv[1:])';

async function screenOf(args, env = {}) {
  const program = ['python3', '-c', ON_TERMINAL, 'sh', '-c', SIZED, 'sh', process.execPath, PROGRAM];
  const { stdout } = await bifrost(args, { program, env: { NO_COLOR: '1', ...env } });
  return stdout.trimEnd().split('\r\n');
}

const tooWide = (lines) => lines.filter((line) => line.length > 80);

test('the help names every command, with the everyday ones still in view, and a pipe gets all descriptions', async () => {
  const lines = await screenOf(['--help']);
  const inView = lines.slice(-23);
  expect(inView).toContain('Every day:');
  expect(tooWide(lines)).toEqual([]);
  expect(inView.join(' ').split(/ +/)).toEqual(expect.arrayContaining(COMMANDS.map(({ name }) => name)));

  const { stdout } = await bifrost(['--help']);
  expect(stdout.match(/^\S.*:$/m)[0]).toBe('Every day:');
  for (const { name } of COMMANDS) expect(stdout).toMatch(new RegExp(`^ {2}${name} .* {2}\\w`, 'm'));
});

test("submit's help leads with the flags that most jobs need", async () => {
  const [, first] = (await bifrost(['help', 'submit'])).stdout.split('\n\n').filter((part) => /^.*:\n/.test(part));
  expect(first).toMatch(/^What most jobs need:.*--sandbox.*--worktree.*--verify.*--follow/s);
});

test('a list fits, with its names, and times are on the local clock. A pipe gets every column and exact times', async () => {
  const job = { type: 'session', payload: { prompt: 'Word '.repeat(20) } };
  const { id } = await up.client.jobs.submit({ ...job, name: 'late', scheduledAt: '2099-01-01T00:00:00Z' });
  await up.client.jobs.wait((await up.client.jobs.submit({ ...job, payload: { prompt: '@fail model' } })).id);

  const lines = await screenOf(['list']);
  expect(tooWide(lines)).toEqual([]);
  expect(lines[0]).toMatch(/^ID +STATUS .*NOTE +TITLE$/);
  expect(lines[2]).toMatch(new RegExp(`^${id.slice(0, 8)} +scheduled .* late: Word .*…$`));
  expect((await bifrost(['list'])).stdout).toMatch(/BACKEND +RUNNER.*scheduled [^:\n]* {2}(Word ){10}/s);

  for (const command of ['why', 'show']) {
    const screen = (await screenOf([command, 'late'], { TZ: 'Asia/Tokyo' })).join('\n');
    expect(screen).toContain('Thu 1 Jan 2099 09:00');
    expect(screen).not.toContain('2099-01-01');
    expect((await bifrost([command, 'late'])).stdout).toContain('2099-01-01T00:00:00.000Z');
  }
});

test('what an agent asks is shown as it wrote it', async () => {
  const prompt = '@question Is 2099-01-01T00:00:00.000Z right?';
  const { id } = await up.client.jobs.submit({ type: 'session', payload: { prompt, ask: true } });
  await expect.poll(async () => (await up.client.jobs.why(id)).code).toBe('question');
  expect((await screenOf(['why', id])).join('\n')).toContain('Is 2099-01-01T00:00:00.000Z right?');
});
