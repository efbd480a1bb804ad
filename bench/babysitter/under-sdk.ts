// Runs one process under Babysitter's own SDK, and sends its trace to the parent. Arguments: SDK_FOLDER ENTRY RUNS_FOLDER
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { answerTo, MOST_TASKS, type Trace } from './answers.ts';

const [sdkFolder, entry, runsDir] = process.argv.slice(2);
const sdk = createRequire(join(sdkFolder, 'package.json'))(sdkFolder);
const trace: Trace = { tasks: [] };

function resolve({ kind, taskId, taskDef }) {
  if (kind === 'breakpoint') return { status: 'ok', value: { approved: true } };
  if (kind === 'sleep') return { status: 'ok', value: null };
  const schema = taskDef[kind]?.outputSchema ?? taskDef.outputSchema ?? taskDef.io?.outputSchema;
  const ran = kind === 'shell' ? { success: true, exitCode: 0, stdout: '' } : {};
  const given = answerTo(schema ?? {});
  const answer = kind === 'shell' ? { ...ran, ...given } : given;
  trace.tasks.push({ id: taskId, answer });
  return { status: 'ok', value: answer };
}

const { runDir } = await sdk.createRun({
  runsDir,
  process: { processId: 'bench', importPath: entry, exportName: 'process' },
  inputs: {},
});
const ended = await sdk
  .runToCompletionWithFakeRunner({ runDir, resolve, maxIterations: MOST_TASKS })
  .catch((error) => ({ error }));
if (ended.status !== 'completed') trace.error = String(ended.error?.message ?? ended.status);
process.send(trace, () => process.exit());
