import { byteLength } from '../../../protocol/text.ts';
import { describeExit, failed } from '../endings.ts';
import type { Command, Launch, TurnContext } from '../launch.ts';
import { Tail } from '../lines.ts';

/** Linux refuses an argument of more than 128 KiB. */
const ARGUMENT_BYTES = 100_000;

/** The script is never on stdin, where its own commands would eat it. */
function command({ request, scratch }: TurnContext): Command {
  const script = request.prompt.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const args = byteLength(script) <= ARGUMENT_BYTES ? ['-c', '--', script] : [scratch.write('script.sh', script)];
  return { file: '/bin/sh', args, stdin: '' };
}

/** Never part of the script, so nothing in an earlier job's output can run. */
function inputFiles({ request: { inputs }, scratch }: TurnContext): Command['variables'] {
  if (!inputs) return undefined;
  return {
    BIFROST_INPUT_FILE: scratch.write('input.txt', inputs.map(({ output }) => output).join('\n')),
    BIFROST_INPUTS_JSON: scratch.write('inputs.json', JSON.stringify(inputs)),
  };
}

export function scriptLaunch(context: TurnContext): Launch {
  const { transcript } = context;
  const stderr = new Tail(2000);
  const maskedStderr = context.secrets.stream((text) => stderr.add(text));
  return {
    command: { ...command(context), isScript: true, variables: inputFiles(context) },
    stdout(text) {
      context.markActive();
      transcript.text(text);
    },
    stderr(text) {
      context.markActive();
      transcript.stderr(text);
      maskedStderr.write(text);
    },
    conclude(exit, imposed) {
      if (imposed) return imposed;
      if (exit.code === 0) return { result: 'done' };
      maskedStderr.flush();
      const said = stderr.text.trim();
      return failed('agent', `The script ${describeExit(exit)}.${said && ` Its stderr ends with:\n${said}`}`);
    },
  };
}
