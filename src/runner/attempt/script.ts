// A shell line that serves a job, as its setup and its verification do. Its output is logged as a tool's.
import { stripVTControlCharacters } from 'node:util';
import prettyMs from 'pretty-ms';
import { Tail } from '../agents/lines.ts';
import { runTurn } from '../agents/run-turn.ts';
import { Secrets } from '../agents/secrets.ts';
import { Refusal } from '../refusal.ts';
import type { TurnSettings, Updater } from './context.ts';

const KEPT_CHARS = 6000;

interface Script {
  name: 'setup' | 'verify';
  command: string;
  timeoutMs: number;
}

export interface ScriptResult {
  /** How it failed, to follow its name in a sentence. */
  failure?: string;
  /** The end of its stdout and stderr together. */
  output: string;
}

/** Undefined if the job was stopped meanwhile. */
export async function runScript(
  { name, command, timeoutMs }: Script,
  settings: TurnSettings,
  updater: Updater,
): Promise<ScriptResult | undefined> {
  const printed = new Tail(KEPT_CHARS);
  updater.output({ type: 'tool', tool: name, text: new Secrets(settings.environment).mask(command) });
  const sandbox = settings.sandbox && ({ step: 'check', ...settings.sandbox } as const);
  const turn = await runTurn(
    { ...settings, sandbox, backend: 'shell', prompt: command, timeoutMs, inactivityMs: undefined },
    {
      output({ text }) {
        printed.add(text);
        updater.output({ type: 'tool_result', tool: name, text });
      },
    },
  );
  const output = stripVTControlCharacters(printed.text).trim();
  if (turn.result === 'done') return { output };
  if (turn.result !== 'failed' || settings.signal.aborted) return undefined;
  if (turn.errorKind === 'spawn') throw new Refusal('spawn', turn.error);
  if (turn.errorKind === 'timeout') return { failure: `did not finish within ${prettyMs(timeoutMs)}`, output };
  return { failure: turn.exitCode ? `exited with code ${turn.exitCode}` : 'was ended by a signal', output };
}

/** The close of an error about the script. */
export const outputEnding = ({ output }: ScriptResult): string =>
  output ? `Its output ends with:\n${output}` : 'It printed nothing.';
