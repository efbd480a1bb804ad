// The tasks of the kinds `shell` and `node`, each as a shell job.
import { resolve } from 'node:path';
import { isPlainObject } from '../../../../protocol/fields.ts';
import { jsonIn } from '../../../../protocol/runs/json-in.ts';
import { shellWord } from '../../../../protocol/text.ts';
import { fieldsOf } from './agent-task.ts';
import type { Fields } from './sdk.ts';
import type { TaskCall, TaskForm } from './task-form.ts';

const RESULT_FOLLOWS = '\n--- result ---\n';

const wordsOf = (list: unknown): string[] => (Array.isArray(list) ? list.map((word) => shellWord(String(word))) : []);

const printing = (json: unknown) => `printf %s ${shellWord(JSON.stringify(json) ?? 'null')}`;

/** Writes the task's input file before the command, and prints its result file after it. */
function withFiles(command: string, { definition, args, effectId, runDir }: TaskCall): string {
  const { inputJsonPath = `tasks/${effectId}/input.json`, outputJsonPath = `tasks/${effectId}/result.json` } = fieldsOf(
    definition.io,
  );
  const [input, output] = [inputJsonPath, outputJsonPath].map((path) => shellWord(String(path)));
  return [
    `run=$(mkdir -p ${shellWord(runDir)} && cd ${shellWord(runDir)} && echo '*' > .gitignore && pwd) || exit`,
    `export BABYSITTER_EFFECT_ID=${effectId} BABYSITTER_INPUT_JSON="$run"/${input} BABYSITTER_OUTPUT_JSON="$run"/${output}`,
    'mkdir -p "$(dirname "$BABYSITTER_INPUT_JSON")" "$(dirname "$BABYSITTER_OUTPUT_JSON")" && rm -f "$BABYSITTER_OUTPUT_JSON"',
    `${printing(args)} > "$BABYSITTER_INPUT_JSON"`,
    `${command} || exit`,
    `[ ! -f "$BABYSITTER_OUTPUT_JSON" ] || { printf %s ${shellWord(RESULT_FOLLOWS)}; cat "$BABYSITTER_OUTPUT_JSON"; }`,
  ].join('\n');
}

function jobOf(command: string, { timeout, timeoutMs = timeout }: Fields = {}): TaskForm['job'] {
  const timeoutSeconds = typeof timeoutMs === 'number' ? Math.ceil(timeoutMs / 1000) : undefined;
  return { type: 'workflow', payload: { backend: 'shell', command, timeoutSeconds } };
}

function inItsSetting(command: string, { cwd, env }: Fields): string {
  const variables = wordsOf(Object.entries(fieldsOf(env)).map(([name, value]) => `${name}=${value}`));
  const whole = [...(variables.length > 0 ? ['env', '--', ...variables] : []), command].join(' ');
  return cwd ? `(cd -- ${shellWord(String(cwd))} && ${whole})` : whole;
}

/** What it printed, and the JSON of its result file or else of that. */
function printedBy(output: string): { stdout: string; json?: unknown } {
  const at = output.lastIndexOf(RESULT_FOLLOWS);
  const stdout = at < 0 ? output : output.slice(0, at);
  const parsed = jsonIn(at < 0 ? output : output.slice(at + RESULT_FOLLOWS.length));
  return parsed.error === undefined ? { stdout, json: parsed.value } : { stdout };
}

export function shellTask(call: TaskCall): TaskForm {
  const spec = { ...call.definition, ...fieldsOf(call.definition.shell) };
  const exitCode = Number(spec.expectedExitCode ?? 0);
  if (typeof spec.command !== 'string') throw new TypeError('A task of the kind "shell" needs shell.command.');
  const line = [spec.command, ...wordsOf(spec.args)].join(' ');
  const plain = inItsSetting(`bash -c ${shellWord(line)}`, spec);
  const command =
    exitCode === 0
      ? plain
      : `{ ${plain}; [ $? = ${exitCode} ] || { echo 'It did not exit with ${exitCode}.' >&2; false; }; }`;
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

export async function nodeTask(call: TaskCall): Promise<TaskForm> {
  const spec = { ...call.definition, ...fieldsOf(call.definition.node) };
  const { entry, script, run = script } = spec;
  const read: TaskForm['read'] = ({ output }) => {
    const { stdout, json = { success: true, exitCode: 0, stdout } } = printedBy(output);
    return json;
  };
  if (typeof entry === 'string') return { job: jobOf(entryCommand(entry, spec, call), spec), read };
  if (typeof run !== 'function')
    throw new TypeError('A task of the kind "node" needs node.entry, or a function as node.run.');
  // A function can only run here. Its job prints what it gave, which puts that in the journal.
  return { job: jobOf(printing(call.isFinished ? null : await run(call.args))), read };
}
