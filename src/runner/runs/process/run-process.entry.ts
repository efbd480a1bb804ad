// The program that a run's process file runs in. It has no token and no connection: only its runner hears it.
import { pathToFileURL } from 'node:url';
import { check } from '../../../protocol/fields.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { RunValue } from '../../../protocol/runs/limits.ts';
import type { Process } from '../../../protocol/runs/process.ts';
import { cutMiddle } from '../../../protocol/text.ts';
import { withBabysitter } from './babysitter/context.ts';
import { Keys } from './babysitter/keys.ts';
import { BuildError, bundle } from './bundle.ts';
import { keyedContext } from './context.ts';
import { describeFailure, StepError } from './failure.ts';
import type { FromProcess, Source, Start, ToProcess } from './messages.ts';
import { Replay } from './replay.ts';
import { asJson, Steps } from './steps.ts';

const replay = new Replay();
/** Failed steps that nothing has awaited so far. */
const unnoticed = new Map<Promise<unknown>, StepError>();
let source: Source;
let keys: Keys | undefined;
let messagesReceived = 0;
let phase: 'loading' | 'started' | 'ended' = 'loading';

const send = (message: FromProcess) => void (phase !== 'ended' && process.send?.(message));

function end(message: FromProcess): void {
  send(message);
  phase = 'ended';
}

const failWith = (error: string, effectIds: string[] = []) =>
  end({ type: 'failed', error: cutMiddle(error, LIMITS.errorChars), effectIds });

function fail(thrown: unknown): void {
  const { error, effectIds } = describeFailure(thrown, source.entry);
  failWith(thrown instanceof BuildError ? thrown.message : error, effectIds);
}

async function exportedProcess({ entry, exportName, bundleFile }: Source): Promise<Process> {
  const module = await import(pathToFileURL(bundleFile).href);
  // A CommonJS file's exports come as the default.
  const exports = { ...module, ...module.default };
  const found = (exportName ? [exportName] : ['default', 'process'])
    .map((name) => exports[name])
    .find((value) => typeof value === 'function');
  if (found) return found;
  const functions = Object.keys(exports).filter((name) => typeof exports[name] === 'function');
  const fix =
    functions.length > 0
      ? `Name one of its exports, as FILE#name: ${functions.join(', ')}.`
      : 'Export the process: export default async function (inputs, ctx) {…}';
  throw new BuildError(`${entry} exports no function ${exportName ? `named ${exportName}` : 'by default'}. ${fix}`);
}

async function run(start: Start): Promise<void> {
  phase = 'started';
  const body = await exportedProcess(source);
  const steps = new Steps(replay, send);
  keys = new Keys(start.keyless, (seq) => replay.holdAfter(seq));
  const context = withBabysitter(keyedContext(start, steps), { start, steps, keys, fail });
  const output = asJson(await body(start.inputs, context));
  // Node tells of unhandled rejections only after this pass of the event loop.
  await new Promise(setImmediate);
  const [missed] = unnoticed.values();
  if (missed) throw missed;
  const fault = check(RunValue, output, `The output of ${source.entry}`).errors?.[0];
  if (fault) failWith(fault.message);
  else end({ type: 'completed', output });
}

process.setSourceMapsEnabled(true);

process.on('message', (message: ToProcess) => {
  messagesReceived += 1;
  if (message.type === 'load') {
    source = message;
    bundle(source).then((sourceHash) => send({ type: 'loaded', sourceHash }), fail);
  }
  if (message.type === 'result') replay.add(message.result);
  if (message.type === 'start') run(message).catch(fail);
  // With the channel out of the count, an empty event loop means that the process's own code has nothing left to do.
  if (phase === 'started') process.channel?.unref();
});

process.on('beforeExit', () => {
  if (keys?.settle()) return;
  process.channel?.ref();
  if (replay.isWaiting) send({ type: 'idle', messagesReceived });
  else
    failWith(
      `${source.entry} waits for a promise that nothing will settle: no step is pending, and no work of its own.`,
    );
});

process.on('uncaughtException', fail);
// `const a = ctx.task(…); await b; await a` is fine, though `a` may fail before it is awaited.
process.on('unhandledRejection', (reason, promise) =>
  reason instanceof StepError ? unnoticed.set(promise, reason) : fail(reason),
);
process.on('rejectionHandled', (promise) => unnoticed.delete(promise));

// The runner has died. Whatever this process has started goes with it.
process.on('disconnect', () => process.kill(-process.pid, 'SIGKILL'));
