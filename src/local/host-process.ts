// The parent's side of plane-host.entry.ts.

import { fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { inPackage } from './package-root.ts';
import { thisSystem, WORKERD_FIX, workerdFault } from './system.ts';
import type { Level, WorkerdConfig } from './workerd.ts';

export type HostMessage =
  | { type: 'spawned'; pid: number }
  | { type: 'ready'; port: number }
  | { type: 'log'; level: Level; message: string }
  | { type: 'failed'; message: string };

export type PlaneLog = Record<Level, (message: string) => void>;

export interface Host {
  port: number;
  /** Gives the reason. */
  ended: Promise<string>;
  stop(): Promise<unknown>;
}

const STOP_GRACE_MS = 5000;

/** Resolves once the Worker answers. `onProcesses` hears of the host's and workerd's pids as soon as they exist. */
export function startHost(config: WorkerdConfig, log: PlaneLog, onProcesses: (pids: number[]) => void): Promise<Host> {
  const child = fork(inPackage('dist/node/plane-host.js'), {
    detached: true,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    env: { ...process.env, CLOUDFLARE_CF_FETCH_ENABLED: 'false' },
  });
  createInterface(child.stderr as Readable).on('line', (line) => line.trim() && log.warn(line));

  let failure: string | undefined;
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => child.pid ?? resolve(error.message));
    child.once('exit', (code, signal) =>
      resolve(failure ?? `Its process ended with ${signal ?? `exit code ${code}`}.`),
    );
  });

  function stop() {
    if (child.connected) child.disconnect();
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    return ended.finally(() => clearTimeout(timer));
  }

  return new Promise<Host>((resolve, reject) => {
    child.on('message', (message: HostMessage) => {
      if (message.type === 'spawned') onProcesses([child.pid as number, message.pid]);
      if (message.type === 'log') log[message.level](message.message);
      if (message.type === 'failed') failure ??= message.message;
      if (message.type === 'ready') resolve({ port: message.port, ended, stop });
    });
    child.send(config);
    ended.then((reason) => reject(new Error(`The plane did not start. ${reason}`)));
  }).catch((error) => {
    const unfit = workerdFault(thisSystem());
    throw unfit ? new Error(`${error.message} ${unfit} ${WORKERD_FIX}`) : error;
  });
}
