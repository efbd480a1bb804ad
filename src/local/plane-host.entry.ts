// Miniflare gets a process, and a process group, of its own. It exits at once on SIGINT and SIGTERM, and a terminal's
// Ctrl-C would reach workerd too, while the runner needs the plane until it has handed its jobs back.
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import type { HostMessage } from './host-process.ts';
import { startWorkerd, type WorkerdConfig } from './workerd.ts';

const CRON_MS = 60_000;

const tell = (message: HostMessage, then = () => {}) => void process.send?.(message, then);

const fail = (message: string) => tell({ type: 'failed', message }, () => process.exit(1));

// Miniflare kills workerd when this process exits, so a parent that gets kill -9 leaves no orphan.
process.on('disconnect', () => process.exit(0));
process.on('uncaughtException', (error) => fail(error.message));

// Miniflare opens a server in this process that writes files for anyone who asks. Nothing here needs it.
subscribe('net.server.socket', (event) => (event as { socket: Socket }).socket.destroy());

// Miniflare tells nobody workerd's pid, and does not notice its death.
subscribe('child_process', (event) => {
  const child = (event as { process: ChildProcess }).process;
  child.once('spawn', () => tell({ type: 'spawned', pid: child.pid as number }));
  child.once('exit', (code, signal) => child.killed || fail(`workerd ended with ${signal ?? `exit code ${code}`}.`));
});

process.once('message', async (config: WorkerdConfig) => {
  const { port, fireCron } = await startWorkerd(config, (level, message) => tell({ type: 'log', level, message }));
  const tick = () =>
    fireCron().catch((error) => tell({ type: 'log', level: 'warn', message: `The cron trigger failed: ${error}` }));
  await tick();
  setInterval(tick, CRON_MS);
  tell({ type: 'ready', port });
});
