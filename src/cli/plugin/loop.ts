import { json } from 'node:stream/consumers';
import type { Command } from 'commander';
import { inPackage } from '../../local/package-root.ts';
import { clientOf, connect, connectionOf } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { environmentWith } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printResult } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';
import { answerHook, type HookInput } from './hooks.ts';

/** Somebody is waiting for Claude to stop. */
const HOOK_TIMEOUT_MS = 3000;

async function list(options: Globals): Promise<void> {
  const loops = await connect(options).loops.list();
  if (options.json) return printJson({ loops });
  if (loops.length === 0) return print('No loops. Start one in Claude Code with /bifrost:babysit TASK');
  await printTable(
    ['SESSION', 'STATE', 'ITERATIONS', 'UPDATED', 'TASK'],
    loops.map(({ sessionId, stopReason, iterations, maxIterations, updatedAt, task }) => [
      sessionId,
      stopReason ?? 'active',
      `${iterations}/${maxIterations}`,
      fromNow(updatedAt),
      task,
    ]),
  );
}

async function cancel(sessionId: string, options: Globals): Promise<void> {
  const loop = await connect(options).loops.cancel(sessionId);
  const text = loop.stopReason === 'cancelled' ? 'is cancelled' : `had already ended (${loop.stopReason})`;
  printResult(options, loop, `The loop of the session ${loop.sessionId} ${text}.`);
}

async function hook(options: Globals): Promise<void> {
  const input = (await json(process.stdin).catch(() => undefined)) as HookInput | undefined;
  if (!input?.session_id) throw new UsageError("Only Claude Code runs this, with a hook's JSON on stdin.");
  const connectBriefly = () => clientOf({ ...connectionOf(environmentWith(options)), timeoutMs: HOOK_TIMEOUT_MS });
  printJson(await answerHook(input, connectBriefly));
}

export default (command: Command) => {
  command
    .description('list and cancel the loops of Claude Code sessions')
    .addHelpText('after', examples('claude --plugin-dir "$(bifrost loop plugin)"', 'loop', 'loop cancel SESSION'));
  command.command('list', { isDefault: true }).description('list the latest loops, and why each ended').action(list);
  command.command('cancel <session>').description('end a loop once its current iteration has').action(cancel);
  command
    .command('plugin')
    .description("print the folder of Bifrost's plugin for Claude Code")
    .action((options: Globals) => printResult(options, { path: inPackage('plugin') }, inPackage('plugin')));
  command.command('hook', { hidden: true }).description("answer one of the plugin's hooks").action(hook);
};
