// A machine whose jobs are sandboxed, with things of its own that they must not get at.
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Keeper } from '../../../src/runner/sandbox/keeper.ts';
import { yard } from '../changes/yard.ts';

export const DECOY = 'decoy-5f1c9a';

export function put(file, text = DECOY) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

export const read = (file) => readFileSync(file, 'utf8');

export const printed = ({ outputs }) => outputs.flatMap(({ type, text }) => (type === 'tool' ? [] : text)).join('');

/** A service of the test's own on loopback, or on a socket's path. */
export async function decoyService(path = '') {
  const requests = [];
  const server = createServer((request, response) => response.end(requests.push(request.url) && DECOY));
  await once(path ? server.listen(path) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { requests, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export function cell(variables = {}) {
  const shop = yard(variables);
  const stateFolder = join(shop.home, 'runner');
  onTestFinished(() => Keeper.dismissAll(stateFolder));
  const start = (steps, payload = {}, more = {}) => shop.start(steps, { sandbox: true, ...payload }, more);
  const run = (...args) => start(...args).result;
  const sh = (line, payload = {}, more = {}) => run(line, { backend: 'shell', ...payload }, more);

  /** Runs each line in one job, and gives the job with the lines that succeeded as `worked`. */
  async function tries(lines, payload = {}) {
    const job = await sh([...lines.map((line, index) => `if (${line}); then echo "<"${index}">"; fi`)], payload);
    expect(job.result, job.error).toBe('done');
    return { ...job, worked: lines.filter((_, index) => printed(job).includes(`<${index}>`)) };
  }
  return {
    ...shop,
    stateFolder,
    start,
    run,
    sh,
    tries,
    unconfined: shop.run,
    key: put(join(shop.user, '.ssh/id_decoy')),
  };
}
