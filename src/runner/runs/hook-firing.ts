// Executes the files of a hook: JSON in, JSON out, logs on stderr, a time limit.
import { homedir } from 'node:os';
import { check, isPlainObject, quoted } from '../../protocol/fields.ts';
import { HOOK_LIMITS, type HookName, HookOutcome } from '../../protocol/runs/hooks.ts';
import { cutEnd } from '../../protocol/text.ts';
import { describeExit } from '../agents/endings.ts';
import { childEnvironment } from '../agents/environment.ts';
import { Tail } from '../agents/lines.ts';
import { Secrets } from '../agents/secrets.ts';
import type { Environment } from '../agents/turn.ts';
import { errorMessage } from '../errors.ts';
import { runChild } from '../process/child.ts';
import { type FoundHook, type HookPlaces, hooksNamed } from './hook-discovery.ts';

export interface HookSetting {
  folder: string;
  home: string;
  /** The runner's own. A hook gets what a shell job would. */
  environment: Environment;
  seconds: number;
  stateFolder: string;
  stop: AbortSignal;
}

export const hookPlaces = ({
  folder,
  home,
  environment,
}: Pick<HookSetting, 'folder' | 'home' | 'environment'>): HookPlaces => ({
  folder,
  home,
  userHome: homedir(),
  path: environment.PATH ?? '',
});

/** The variables of a hook or of a run's process. */
export const codeEnvironment = (environment: Environment, folder: string, runId: string): Record<string, string> =>
  childEnvironment({
    backend: 'shell',
    environment,
    folder,
    extraVariables: { BIFROST_RUN_ID: runId },
  });

export const skipped = ({ hook, path, problem }: FoundHook): HookOutcome => ({
  hook,
  path,
  status: 'skipped',
  reason: problem,
});

async function executeHook(
  { hook, path }: FoundHook,
  payload: { runId: string },
  setting: HookSetting,
): Promise<HookOutcome> {
  const { folder, environment, seconds, stateFolder } = setting;
  const secrets = new Secrets(environment);
  const stderr = new Tail(HOOK_LIMITS.stderrChars);
  const maskedStderr = secrets.stream((text) => stderr.add(text));
  const startedAt = performance.now();
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), seconds * 1000);
  let stdout = '';
  let verdict: Verdict;
  let exitCode: number | undefined;
  try {
    const exit = await runChild({
      file: path,
      args: [],
      isScript: true,
      folder,
      environment: codeEnvironment(environment, folder, payload.runId),
      stdin: `${JSON.stringify({ ...payload, hookType: hook, timestamp: new Date().toISOString() })}\n`,
      stateFolder,
      stop: AbortSignal.any([setting.stop, late.signal]),
      onExit: () => clearTimeout(timer),
      onStdout(text) {
        if (stdout.length <= HOOK_LIMITS.outputBytes) stdout += text;
      },
      onStderr: maskedStderr.write,
    });
    maskedStderr.flush();
    exitCode = exit.code ?? undefined;
    const lastWords = stderr.text.trim().split('\n').at(-1);
    verdict = readAnswer(secrets.mask(stdout));
    if (late.signal.aborted) {
      verdict = {
        status: 'timeout',
        reason: `It was stopped after ${seconds} s. Make it quicker, or raise BIFROST_HOOK_SECONDS.`,
      };
    } else if (exit.code !== 0 && verdict.status !== 'vetoed') {
      verdict = { status: 'failed', reason: `It ${describeExit(exit)}${lastWords ? `: ${lastWords}` : '.'}` };
    }
  } catch (error) {
    verdict = { status: 'failed', reason: `It could not be started: ${errorMessage(error)}` };
  } finally {
    clearTimeout(timer);
  }
  const durationMs = Math.round(performance.now() - startedAt);
  return { hook, path, ...verdict, exitCode, stderr: stderr.text || undefined, durationMs };
}

/** Executes the files one after another, and gives an outcome for each. It never rejects. */
export async function fireHook(
  name: HookName,
  payload: { runId: string },
  setting: HookSetting,
): Promise<HookOutcome[]> {
  const outcomes: HookOutcome[] = [];
  for (const found of hooksNamed(name, hookPlaces(setting))) {
    outcomes.push(found.problem ? skipped(found) : await executeHook(found, payload, setting));
  }
  return outcomes;
}

type Verdict = Pick<HookOutcome, 'status' | 'reason' | 'output'>;

const READS_AS_VETO = /"veto"\s*:\s*true|"decision"\s*:\s*"block"/;

const unusable = (what: string, mayBeVeto: boolean): Verdict => ({
  status: mayBeVeto ? 'failed' : 'no_json',
  reason: `${what} Print one JSON value, such as {}, and send logs to stderr.`,
});

/**
 * An answer that cannot be taken, and may have been a veto, must not open a gate. Past the limit, `stdout` is only the
 * start of what was printed.
 */
function readAnswer(stdout: string): Verdict {
  const text = stdout.trim();
  const readsAsVeto = READS_AS_VETO.test(text);
  if (stdout.length > HOOK_LIMITS.outputBytes) {
    return unusable(`It printed more than ${HOOK_LIMITS.outputBytes} bytes.`, readsAsVeto || text.startsWith('{'));
  }
  let output: unknown;
  try {
    output = JSON.parse(text);
  } catch {
    return unusable(text ? `It printed no JSON, but ${quoted(text)}.` : 'It printed nothing.', readsAsVeto);
  }
  const fault = check(HookOutcome.shape.output, output, 'Its JSON').errors?.[0];
  if (fault) return unusable(fault.message, readsAsVeto);
  if (!isPlainObject(output) || !(output.veto === true || output.decision === 'block')) return { status: 'ok', output };
  return {
    status: 'vetoed',
    reason: cutEnd(typeof output.reason === 'string' ? output.reason : 'It gave no reason.', 1000),
    output,
  };
}
