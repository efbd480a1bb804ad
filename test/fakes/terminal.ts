// A real terminal with one command in it: a tmux server of its own, which has only the given environment.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

export function openTerminal(command: string[], cwd: string, environment: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'tmux-'));
  const server = ['-u', '-f', '/dev/null', '-S', join(folder, 'socket')];
  const env = { ...environment, LANG: 'C.UTF-8' };
  const tmux = (...args: string[]) => execFileSync('tmux', [...server, ...args], { cwd, env, encoding: 'utf8' });
  const close = () => void spawnSync('tmux', [...server, 'kill-server'], { env });
  onTestFinished(() => {
    close();
    rmSync(folder, { recursive: true, force: true });
  });
  const thenStay = ['sh', '-c', 'trap : INT; "$@"; echo "[exit $?]"; exec cat', 'sh'];
  tmux('new-session', '-d', '-x', '200', '-y', '50', ...thenStay, ...command);
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-');
  const press = (key: string) => void tmux('send-keys', key);
  const type = (text: string) => void tmux('send-keys', '-l', text);
  return {
    screen,
    press,
    type,
    enter(line: string) {
      type(line);
      press('Enter');
    },
    shows: (text: string | RegExp) => expect.poll(screen, { interval: 100 }).toMatch(text),
    /** As when its window is closed, or ssh drops. */
    close,
  };
}
