// The waits that a user feels, through a real `bifrost up`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createSandbox, PROGRAM, until } from '../../test/e2e/harness.ts';
import { median, percentile, repeat, rounded, timed, verdict } from '../figures.ts';

const shell = (command: string) => ({ type: 'workflow', payload: { backend: 'shell', command } }) as const;

const medianOf = async (count: number, work: () => unknown) => median(await repeat(count, () => timed(work)));

async function shellJob({ jobs }) {
  const throughBifrost = async () => jobs.wait((await jobs.submit(shell('echo hello'))).id);
  await repeat(200, throughBifrost);
  const job = await medianOf(200, throughBifrost);
  const direct = await medianOf(200, () => once(spawn('sh', ['-c', 'echo hello']), 'close'));
  verdict(
    `A shell job, submit to done: ${rounded(job)} ms against ${rounded(direct)} ms spawned directly (at most 25 more)`,
    job - direct <= 25,
  );
}

async function lineToViewer({ jobs }) {
  const { id } = await jobs.submit(shell('sleep 1; for line in $(seq 200); do date +%s%6N; sleep 0.02; done'));
  const delays: number[] = [];
  for await (const { event, data } of jobs.stream(id)) {
    const seenAt = performance.timeOrigin + performance.now();
    if (event === 'output') delays.push(...data.text.match(/\d+/g).map((micros) => seenAt - micros / 1000));
  }
  verdict(
    `A line to a viewer: median ${rounded(median(delays))} ms over ${delays.length} (at most 50)`,
    median(delays) <= 50,
  );
}

async function retryToRestart({ jobs }) {
  const delays = await repeat(200, async (index) => {
    const { id } = await jobs.submit(
      shell(`[ -e flag${index} ] && exec date +%s%3N; touch flag${index}; echo ready; exec sleep 60`),
    );
    await until('the job to start', async () => (await jobs.log(id)).includes('ready'));
    const retryAt = Date.now() + 150;
    await jobs.patch(id, { status: 'rate_limited', retryAt: new Date(retryAt).toISOString() });
    return Number(/\d+/.exec((await jobs.wait(id)).output)) - retryAt;
  });
  const worst = percentile(delays, 0.99);
  verdict(
    `retryAt to the new process: median ${median(delays)} ms, 99th percentile ${worst} ms (at most 250)`,
    worst <= 250,
  );
}

async function listCommand(sandbox) {
  const node = (...args: string[]) => medianOf(40, () => sandbox.bifrost([], { program: [process.execPath, ...args] }));
  const [list, bare] = [await node(PROGRAM, 'list'), await node('-e', '0')];
  verdict(`bifrost list: ${rounded(list)} ms, ${rounded(list / bare)} times node -e 0 (at most 4)`, list / bare <= 4);
}

export default async function flow() {
  const sandbox = createSandbox();
  try {
    const { client } = await sandbox.up();
    for (const measure of [shellJob, lineToViewer, retryToRestart]) await measure(client);
    await listCommand(sandbox);
  } finally {
    await sandbox.close();
  }
}
