import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { isPlainObject, oneOf } from '../../protocol/fields.ts';
import { HOOK_NAMES, type HookOutcome } from '../../protocol/runs/hooks.ts';
import { discoverHooks, hookFolders } from '../../runner/runs/hook-discovery.ts';
import { fireHook, hookPlaces } from '../../runner/runs/hook-firing.ts';
import { parseSettings } from '../../runner/settings.ts';
import { EXIT, UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { absolutePath, environmentWith, homeOf } from '../machine-settings.ts';
import { aligned } from '../output/table.ts';
import { printResult } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { checked, JSON_SOURCE, readJson } from './arguments.ts';
import { valueText } from './view.ts';

function list(options: Globals & { cwd: string }): void {
  const environment = environmentWith(options);
  const places = hookPlaces({ folder: absolutePath(options.cwd), home: homeOf(environment), environment });
  const [folders, hooks] = [hookFolders(places), discoverHooks(places)];
  const found = hooks.map(
    ({ hook, path, problem }) => `${hook}  ${path}${problem ? `\n  will not fire: ${problem}` : ''}`,
  );
  const text = [
    ...(found.length > 0 ? found : ['No hooks.']),
    '',
    'Looked in:',
    ...folders.map((folder) => `  ${folder}`),
  ];
  printResult(options, { folders, hooks }, text.join('\n'));
}

export const hooksList = (command: Command) =>
  command
    .description('list the hooks that a run on this machine would find, and why one would not fire')
    .option('--cwd <folder>', "the run's folder", '.')
    .addHelpText('after', examples('hooks:list'))
    .action(list);

const outcomeText = ({ path, status, reason, output, stderr }: HookOutcome): string =>
  aligned([
    ['File', path],
    ['Status', status],
    ['Reason', reason],
    ['Output', valueText(output)],
    ['Stderr', stderr],
  ]);

async function test(typed: string, options: Globals & { cwd: string; payload?: string }): Promise<void> {
  const name = checked(oneOf(HOOK_NAMES), typed, 'The hook');
  const given = (await readJson(options.payload)) ?? {};
  if (!isPlainObject(given)) throw new UsageError('--payload must be a JSON object.');
  const environment = environmentWith(options);
  const seconds = parseSettings(environment, true).hookSeconds;
  const payload = { runId: 'test', processId: 'test', status: 'running', ...given };

  // A hook is in a process group of its own, which Ctrl-C does not reach.
  const stopper = new AbortController();
  process.once('SIGINT', () => stopper.abort());
  const stateFolder = mkdtempSync(join(tmpdir(), 'bifrost-hook-'));
  const place = { folder: absolutePath(options.cwd), home: homeOf(environment), stateFolder };
  const outcomes = await fireHook(name, payload, { ...place, environment, seconds, stop: stopper.signal });
  rmSync(stateFolder, { recursive: true });

  const none = `There is no ${name} hook. See where they are looked for: bifrost hooks:list`;
  printResult(options, { outcomes }, outcomes.map(outcomeText).join('\n\n') || none);
  if (outcomes.length === 0 || outcomes.some(({ status }) => status !== 'ok')) process.exitCode = EXIT.failed;
}

export const hooksTest = (command: Command) =>
  command
    .description("execute a hook's files here, as a run would, and show what they answer")
    .argument('<name>', HOOK_NAMES.join(', '))
    .option('--payload <file>', `what to add to their input: ${JSON_SOURCE}`)
    .option('--cwd <folder>', "the run's folder", '.')
    .addHelpText('after', examples('hooks:test on-run-complete', `hooks:test on-score --payload '{"score": 42}'`))
    .action(test);
