// A plane around probed-worker.ts, and the two things that it measures.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, repeat } from '../figures.ts';
import { startWrappedPlane } from './metered-plane.ts';

export async function startProbedPlane(folder: string, build) {
  const variables = { BIFROST_HEARTBEAT_SECONDS: '3600' };
  const plane = await startWrappedPlane('probed-worker.ts', folder, { build, variables });
  const send = (path: string, { body = undefined, token = plane.token } = {}) =>
    fetch(plane.url + path, {
      method: body ? 'POST' : 'GET',
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${token}`,
        'accept-encoding': 'identity',
        ...(body && { 'idempotency-key': crypto.randomUUID() }),
      },
    });
  async function size(path: string, { upTo = undefined, ...options } = {}) {
    const response = await send(path, options);
    let [bytes, tail] = [0, Buffer.alloc(0)];
    for await (const piece of response.body) {
      bytes += piece.length;
      if (!upTo) continue;
      tail = Buffer.concat([tail.subarray(-upTo.length), piece]);
      if (tail.includes(upTo)) break;
    }
    return response.ok ? bytes : undefined;
  }
  const setMode = async (mode: string, ms = 0): Promise<number> => (await send(`/probe?mode=${mode}&ms=${ms}`)).json();
  /** The time that the thread which runs JavaScript has spent on a processor. */
  const cpuMs = () => Number(readFileSync(`/proc/${plane.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;

  async function cpuOf(work: () => Promise<unknown>, rounds: number) {
    const times = await repeat(2 * rounds, async () => {
      const before = cpuMs();
      await work();
      await sleep(2);
      return cpuMs() - before;
    });
    return median(times.slice(rounds));
  }

  return {
    ...plane,
    send,
    size,
    async tripsOf(work: () => Promise<unknown>, latencyMs = 30) {
      await setMode('slow', latencyMs);
      await work();
      return setMode('real');
    },
    /** Beyond what workerd takes to send as many bytes. */
    async netCpuOf(mode: string, work: () => Promise<unknown>, bytes: number) {
      const rounds = bytes > 1e6 ? 5 : 30;
      await setMode(mode);
      const net = (await cpuOf(work, rounds)) - (await cpuOf(() => size(`/bytes?count=${bytes}`), rounds));
      await setMode('real');
      return Math.max(0, Math.round(net * 10) / 10);
    },
  };
}
