// Counts how many of a folder's Babysitter processes run to their end here. docs/performance.md has the method.
//
//   npm run bench:babysitter -- FOLDER [--sdk SDK_FOLDER] [--sample 300] [--seed 1]
//
// The processes' own code is executed, though none of their tasks. Give it only a folder that you trust.
import { fork } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { globSync } from 'glob';
import { rounded, verdict } from '../figures.ts';
import type { Trace } from './answers.ts';
import { startBifrost } from './under-bifrost.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sdk: { type: 'string' },
    sample: { type: 'string', default: '300' },
    seed: { type: 'string', default: '1' },
  },
});
if (positionals.length !== 1) throw new Error('Name one folder of processes.');
const folder = realpathSync(positionals[0]);

const rank = (file: string) => createHash('sha256').update(`${values.seed} ${file}`).digest('hex');
const files = globSync('**/*.{js,mjs}', { cwd: folder, ignore: '**/node_modules/**' })
  .filter((file) => /^export (async function|const) process\b/m.test(readFileSync(join(folder, file), 'utf8')))
  .sort((a, b) => rank(a).localeCompare(rank(b)));

async function underSdk(entry: string): Promise<Trace> {
  const scratch = mkdtempSync(join(tmpdir(), 'bifrost-sdk-'));
  const child = fork(
    new URL('under-sdk.ts', import.meta.url),
    [realpathSync(values.sdk), entry, join(scratch, '.a5c', 'runs')],
    {
      execArgv: ['--import', import.meta.resolve('tsx')],
      cwd: scratch,
      env: { HOME: scratch },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      timeout: 120_000,
    },
  );
  let trace: Trace = { tasks: [], error: 'It died.' };
  child.on('message', (sent: Trace) => {
    trace = sent;
  });
  await once(child, 'close');
  rmSync(scratch, { recursive: true });
  return trace;
}

function faultOf(ours: Trace, theirs?: Trace): string | undefined {
  if (ours.error) return ours.error.split('\n')[0].replace(/"[^"]*"/g, '"…"');
  if (!theirs) return undefined;
  const [a, b] = [ours, theirs].map(({ tasks }) => tasks.map(({ id }) => id));
  if (isDeepStrictEqual(a, b)) return undefined;
  return isDeepStrictEqual(a.toSorted(), b.toSorted()) ? 'The same tasks in another order' : 'Other tasks';
}

const bifrost = await startBifrost(folder);
const faults = new Map<string, string[]>();
const count = { tried: 0, skipped: 0, good: 0, tasks: 0 };
try {
  for (const file of files) {
    if (count.tried === Number(values.sample)) break;
    const theirs = values.sdk ? await underSdk(join(folder, file)) : undefined;
    if (theirs && (theirs.error || theirs.tasks.length === 0)) {
      count.skipped += 1;
      console.error(`-  ${file}, under the SDK: ${theirs.error ?? 'no task'}`);
      continue;
    }
    const ours = await bifrost.run(join(folder, file), theirs);
    const fault = faultOf(ours, theirs);
    count.tried += 1;
    count.tasks += ours.tasks.length;
    if (fault) faults.set(fault, [...(faults.get(fault) ?? []), file]);
    else count.good += 1;
    console.error(`${count.tried}  ${file}: ${fault ?? `${ours.tasks.length} tasks`}`);
  }
} finally {
  await bifrost.close();
}

console.log(`${files.length} processes. Left out, as they fail or have no task under the SDK: ${count.skipped}`);
for (const [fault, those] of faults) console.log(`${those.length}  ${fault}\n     ${those.join('\n     ')}`);
const share = count.good / count.tried;
const how = values.sdk ? 'complete with the same sequence of tasks' : 'complete';
verdict(
  `${count.good} of ${count.tried} ${how}: ${rounded(100 * share)}% (95%), in ${count.tasks} tasks`,
  share >= 0.95,
);
