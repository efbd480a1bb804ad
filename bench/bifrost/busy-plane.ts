// A plane after a busy night, for requests that give as much as they do by default.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CAPABILITIES } from '../../src/protocol/capabilities.ts';
import { FILE_LIMITS } from '../../src/protocol/file-rules.ts';
import { repeat } from '../figures.ts';
import { connectRunner } from './socket-runner.ts';

const NIGHT = { plain: 100, changes: 60, failed: 20, waiting: 20 };

const LARGE_LOG_KB = 10_000;
const CHUNKS_A_KB = 0.9;
export const LAST_OF_LARGE_LOG = `id: 1:${LARGE_LOG_KB * CHUNKS_A_KB}\n`;

const source = join(import.meta.dirname, '../../src');
const TEXT = readdirSync(source, { recursive: true })
  .filter((name) => /\.tsx?$/.test(String(name)))
  .map((name) => readFileSync(join(source, String(name)), 'utf8'))
  .join('');

/** Real text, since it is packed. */
const textAt = (place: number, chars: number) => TEXT.slice((place * chars) % (TEXT.length - chars)).slice(0, chars);

export const PART = Buffer.from(textAt(0, FILE_LIMITS.partBytes)).subarray(0, FILE_LIMITS.partBytes).toString('base64');

export async function fill(plane, hasNewFeatures: boolean) {
  const { client } = plane;
  const runner = await connectRunner(plane, 'laptop', undefined, { slots: 200, capabilities: CAPABILITIES });
  const submit = async (count: number, payload = {}, more = {}) => {
    const request = (_, place) => ({ type: 'session', payload: { prompt: textAt(place, 1000), ...payload }, ...more });
    const jobs = await client.jobs.submitAll(Array.from({ length: count }, request));
    await runner.exchange();
    return jobs;
  };
  const usage = { inputTokens: 90_000, outputTokens: 4000, cachedTokens: 0, costUsd: 0.4 };
  const end = (jobs, report: (id: string) => object) =>
    repeat(jobs.length, (place) => {
      const { id } = jobs[place];
      const chunks = [{ seq: 1, type: 'text', text: textAt(place, 4000) }];
      return runner.exchange([{ jobId: id, lease: 1, sessionId: id, chunks, ...report(id) }]);
    });
  const done = { result: 'done', usage, lastMessage: textAt(0, 1000) };

  /** Of chunks of 1,000 characters, some 400 KB a block. */
  async function jobWithLog(kilobytes: number, { ends = true } = {}) {
    const [job] = await submit(1);
    const chunks = Array.from({ length: kilobytes * CHUNKS_A_KB }, (_, place) => ({
      seq: place + 1,
      type: place % 10 ? 'tool_result' : 'text',
      text: textAt(place, 1000),
    }));
    while (chunks.length > 0) await runner.exchange([{ jobId: job.id, lease: 1, chunks: chunks.splice(0, 400) }]);
    if (ends) await runner.exchange([{ jobId: job.id, lease: 1, outcome: done }]);
    return job.id;
  }

  await end(await submit(NIGHT.plain), () => ({ outcome: done }));
  await end(await submit(NIGHT.failed), () => ({
    outcome: { result: 'failed', errorKind: 'agent', error: 'No.', usage },
  }));
  const changes = await submit(NIGHT.changes, { worktree: true });
  const diffstat = { files: 3, insertions: 40, deletions: 2 };
  await end(changes, (id) => ({
    work: { branch: `bifrost/${id}`, commit: id, diffstat, repository: '/shop', target: 'main' },
    outcome: { ...done, patch: textAt(0, 100_000) },
  }));
  const logs = {
    small: await jobWithLog(19),
    middle: await jobWithLog(2000),
    large: await jobWithLog(LARGE_LOG_KB),
    running: await jobWithLog(LARGE_LOG_KB, { ends: false }),
  };
  const [waiting] = await submit(NIGHT.waiting, {}, { runner: 'away' });

  const part = hasNewFeatures && (await (await plane.send('/api/uploads', { body: { data: PART } })).json());
  const attachments = part ? [{ name: 'a.txt', bytes: part.bytes, parts: [part.id] }] : undefined;
  const [running] = await submit(1, { attachments });
  return { runner, logs, change: changes[0].id, waiting: waiting.id, running: running.id, part: part.id };
}
