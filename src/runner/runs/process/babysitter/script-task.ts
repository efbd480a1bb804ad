// The tasks of the kinds `shell` and `node`, each as a shell job.
import { resolve } from 'node:path';
import { isPlainObject, quoted } from '../../../../protocol/fields.ts';
import { LIMITS } from '../../../../protocol/limits.ts';
import { cutEnd, shellWord } from '../../../../protocol/text.ts';
import { errorMessage } from '../../../errors.ts';
import { fieldsOf } from './agent-task.ts';
import type { Fields } from './sdk.ts';
import type { TaskCall, TaskForm } from './task-form.ts';
import { Unsupported } from './unsupported.ts';

const RESULT_FOLLOWS = '\n--- result ---\n';
const RESULT_ENDS = '\n--- end of result ---';
const TOO_LONG = `A task's output and result can have ${LIMITS.outputChars} characters. Keep long material in a file.`;

const wordsOf = (list: unknown): string[] => (Array.isArray(list) ? list.map((word) => shellWord(String(word))) : []);

const printing = (json: unknown) => `printf %s ${shellWord(JSON.stringify(json) ?? 'null')}`;

const asResult = (command: string) =>
  `printf %s ${shellWord(RESULT_FOLLOWS)}; ${command}; printf %s ${shellWord(RESULT_ENDS)}`;

/**
 * Writes the task's input file before the command, and prints its result file after it. Both are temporary, since a
 * sandbox lets nothing be written in `.a5c`.
 */
function withFiles(command: string, { definition, args, effectId }: TaskCall): string {
  const { inputJsonPath = `tasks/${effectId}/input.json`, outputJsonPath = `tasks/${effectId}/result.json` } = fieldsOf(
    definition.io,
  );
  const [input, output] = [inputJsonPath, outputJsonPath].map((path) => shellWord(String(path)));
  return [
    'run=$(mktemp -d) || exit',
    `trap 'rm -rf "$run"' EXIT`,
    `export BABYSITTER_EFFECT_ID=${effectId} BABYSITTER_INPUT_JSON="$run"/${input} BABYSITTER_OUTPUT_JSON="$run"/${output}`,
    'mkdir -p "$(dirname "$BABYSITTER_INPUT_JSON")" "$(dirname "$BABYSITTER_OUTPUT_JSON")"',
    `${printing(args)} > "$BABYSITTER_INPUT_JSON"`,
    `${command} || exit`,
    `[ ! -f "$BABYSITTER_OUTPUT_JSON" ] || { ${asResult('cat "$BABYSITTER_OUTPUT_JSON"')}; }`,
  ].join('\n');
}

function jobOf(command: string, { timeout, timeoutMs = timeout }: Fields = {}): TaskForm['job'] {
  const timeoutSeconds = typeof timeoutMs === 'number' && timeoutMs > 0 ? Math.ceil(timeoutMs / 1000) : undefined;
  return { type: 'workflow', payload: { backend: 'shell', command, timeoutSeconds } };
}

function inItsSetting(command: string, { cwd, env }: Fields): string {
  const variables = wordsOf(Object.entries(fieldsOf(env)).map(([name, value]) => `${name}=${value}`));
  const whole = [...(variables.length > 0 ? ['env', '--', ...variables] : []), command].join(' ');
  return cwd ? `(cd -- ${shellWord(String(cwd))} && ${whole})` : whole;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** What it printed, and the JSON of its result file or else of that. */
function printedBy(output: string): { stdout: string; json?: unknown } {
  if (!output.endsWith(RESULT_ENDS)) return { stdout: output, json: parsed(output) };
  const at = output.lastIndexOf(RESULT_FOLLOWS);
  const result = output.slice(at + RESULT_FOLLOWS.length, -RESULT_ENDS.length);
  const json = at < 0 ? undefined : parsed(result);
  if (json === undefined) throw new Error(`The task's result is not JSON, or was cut: ${quoted(result)}. ${TOO_LONG}`);
  return { stdout: output.slice(0, at), json };
}

export function shellTask(call: TaskCall): TaskForm {
  const spec = { ...call.definition, ...fieldsOf(call.definition.shell) };
  const exitCode = Number(spec.expectedExitCode ?? 0);
  if (typeof spec.command !== 'string')
    throw new Unsupported(`The shell task ${quoted(call.id)}, with no shell.command,`);
  const line = [spec.command, ...wordsOf(spec.args)].join(' ');
  const plain = inItsSetting(`bash -c ${shellWord(line)}`, spec);
  const command =
    exitCode === 0
      ? plain
      : `(${plain}; code=$?; [ $code = ${exitCode} ] || { echo "It exited with $code, not ${exitCode}." >&2; exit $((code ? code : 1)); })`;
  return {
    job: jobOf(line.includes('BABYSITTER_') ? withFiles(command, call) : command, spec),
    read({ output }) {
      const { stdout, json } = printedBy(output);
      return { success: true, exitCode, stdout, ...(isPlainObject(json) && json) };
    },
  };
}

function entryCommand(entry: string, spec: Fields, call: TaskCall): string {
  // Definitions name the task's files from the run's folder of files.
  const args = (Array.isArray(spec.args) ? spec.args.map(String) : []).map((word) =>
    word.startsWith(`tasks/${call.effectId}/`) ? `"$run"/${shellWord(word)}` : shellWord(word),
  );
  // A worktree lacks a script that is not committed.
  const found = `entry="$PWD"/${shellWord(entry)}; [ -f "$entry" ] || entry=${shellWord(resolve(call.folder, entry))}`;
  return withFiles(`${found}\n${inItsSetting(['node "$entry"', ...args].join(' '), spec)}`, call);
}

/** A function can only run in the process. Its job repeats how it ended, which puts that in the journal. */
async function outcomeCommand(run: (args: unknown) => unknown, { args, hasJob }: TaskCall): Promise<string> {
  if (hasJob) return 'true';
  try {
    const result = JSON.stringify(await run(args)) ?? 'null';
    if (result.length > LIMITS.outputChars - RESULT_FOLLOWS.length - RESULT_ENDS.length) throw new Error(TOO_LONG);
    return asResult(`printf %s ${shellWord(result)}`);
  } catch (error) {
    return `printf %s ${shellWord(`The function threw: ${cutEnd(errorMessage(error), LIMITS.errorChars)}`)} >&2; exit 1`;
  }
}

export async function nodeTask(call: TaskCall): Promise<TaskForm> {
  const spec = { ...call.definition, ...fieldsOf(call.definition.node) };
  const { entry, script, run = script } = spec;
  const read: TaskForm['read'] = ({ output }) => {
    const { stdout, json = { success: true, exitCode: 0, stdout } } = printedBy(output);
    return json;
  };
  if (typeof entry === 'string') return { job: jobOf(entryCommand(entry, spec, call), spec), read };
  const task = `The node task ${quoted(call.id)}`;
  if (typeof run !== 'function') throw new Unsupported(`${task}, with no node.entry and no function as node.run,`);
  if (call.isSandboxed) {
    throw new Unsupported(`${task} is a function, which would run outside the sandbox. With --sandbox, that`);
  }
  return { job: jobOf(await outcomeCommand(run as (args: unknown) => unknown, call)), read };
}
