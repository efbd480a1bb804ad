// The package as a program that depends on it sees it.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inPackage } from '../../src/local/package-root.ts';
import { sandboxWithUp } from '../cli/sandbox.ts';

const { folder, start, up } = sandboxWithUp();
mkdirSync(join(folder, 'node_modules'));
symlinkSync(inPackage(), join(folder, 'node_modules/bifrost-jobs'));

const CONSUMER = `
import { createClient, type Job, Problem, type Process } from 'bifrost-jobs';

export async function main(url: string, token: string) {
  const { jobs } = createClient({ url, token });
  const { id } = await jobs.submit({ type: 'session', payload: { prompt: '@say Hello' } });
  let streamed = '';
  for await (const message of jobs.stream(id)) if (message.event === 'output') streamed += message.data.text;
  const job: Job = await jobs.wait(id, { signal: AbortSignal.timeout(60_000) });
  await jobs.retry(id);
  const listed: string[] = [];
  for await (const { title } of jobs.all({ limit: 1 })) listed.push(title);
  // @ts-expect-error: there is no such type of job
  const refusal = await jobs.submit({ type: 'sesion', payload: {} }).catch((error) => error instanceof Problem && error.code);
  return { status: job.status, streamed: streamed.trim(), listed, refusal };
}

export const release: Process<{ branch: string }, number> = async (inputs, ctx) => {
  // @ts-expect-error: a job's attempt is a number
  const wrong: string = (await ctx.task('a', { type: 'session', payload: { prompt: inputs.branch } })).attempt;
  return wrong.length;
};
`;

const node = (...args) => start(args, { program: [process.execPath] }).exited;

test("a consumer's tsc checks its use of the client, and what it compiles runs", async () => {
  writeFileSync(join(folder, 'main.mts'), CONSUMER);
  const tsc = inPackage('node_modules/typescript/bin/tsc');
  expect(await node(tsc, '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.mts')).toMatchObject({
    exitCode: 0,
    stdout: '',
  });

  const run = `console.log(JSON.stringify(await (await import('./main.mjs')).main('${up.url}', '${up.token}')))`;
  const { stdout, stderr } = await node('--input-type=module', '--eval', run);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({
    status: 'done',
    streamed: 'Hello',
    listed: ['@say Hello', '@say Hello'],
    refusal: 'invalid_request',
  });
});
