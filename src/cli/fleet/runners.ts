import type { Command } from 'commander';
import type { Backend } from '../../protocol/backends.ts';
import type { Hold, Runner } from '../../protocol/runner.ts';
import { counted, shellWord } from '../../protocol/text.ts';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { type Cell, printTable } from '../output/table.ts';
import { oneLine, print, printJson, printResult } from '../output/terminal.ts';
import { fromNow } from '../output/time-text.ts';
import type { Globals } from '../program.ts';

function holdText(name: string, { backend, model, kind, until, reason }: Hold): string {
  const release = withOwnName(`To try now: bifrost runners release ${shellWord(name)} --backend ${backend}`);
  return `${model ?? backend} is held (${kind}), next trial ${fromNow(until)}: ${oneLine(reason)}\n${release}`;
}

const notes = ({ name, unavailable, holds }: Runner): string[] =>
  [...(unavailable ? [unavailable] : []), ...holds.map((hold) => holdText(name, hold))].map(
    (note) => `${name}: ${note}`,
  );

function stateCell({ online, draining }: Runner): Cell {
  if (!online) return { text: draining ? 'offline, drained' : 'offline', style: 'red' };
  return draining ? { text: 'draining', style: 'yellow' } : { text: 'online', style: 'green' };
}

async function list(options: Globals): Promise<void> {
  const runners = await connect(options).runners.list();
  if (options.json) return printJson({ runners });
  if (runners.length === 0) return print(withOwnName('No runner has connected yet. Start one with: bifrost runner'));
  await printTable(
    ['NAME', 'STATE', 'HEARTBEAT', 'JOBS', 'BACKENDS', 'LABELS', 'ROOTS'],
    runners.map((runner) => [
      runner.name,
      stateCell(runner),
      fromNow(runner.lastHeartbeatAt),
      `${runner.activeJobs}/${runner.slots ?? '-'}`,
      runner.backends.join(',') || '-',
      runner.labels.join(',') || '-',
      runner.roots?.map(({ name }) => name).join(', ') ?? 'any',
    ]),
    { spare: ['LABELS', 'HEARTBEAT'], cut: 'BACKENDS' },
  );
  const remarks = runners.flatMap(notes);
  if (remarks.length) print(`\n${remarks.join('\n')}`);
}

async function release(name: string, options: Globals & { backend?: Backend }): Promise<void> {
  const { backend } = options;
  const runner = await connect(options).runners.release(name, { backend });
  printResult(options, runner, `Released ${backend ?? 'every backend'} on ${runner.name}.`);
}

async function drain(name: string, options: Globals): Promise<void> {
  const runner = await connect(options).runners.drain(name);
  const left =
    runner.activeJobs > 0 ? `, and finishes the ${counted(runner.activeJobs, 'job')} that it is running` : '';
  const undo = withOwnName(`To undo: bifrost runners undrain ${shellWord(runner.name)}`);
  printResult(options, runner, `${runner.name} takes no new jobs${left}. ${undo}`);
}

async function undrain(name: string, options: Globals): Promise<void> {
  const runner = await connect(options).runners.undrain(name);
  printResult(options, runner, `${runner.name} takes jobs again.`);
}

async function forget(name: string, options: Globals): Promise<void> {
  await connect(options).runners.forget(name);
  printResult(options, { forgotten: name }, `Forgot the runner ${name}.`);
}

export default (command: Command) => {
  command
    .description('list the runners, lift their holds, drain one or forget one')
    .addHelpText(
      'after',
      examples(
        'runners',
        'runners release laptop --backend claude',
        'runners drain laptop',
        'runners forget old-laptop',
      ),
    );
  command.command('list', { isDefault: true }).description('list the runners, with their holds').action(list);
  command
    .command('release <name>')
    .description("lift a runner's cooldowns and holds")
    .option('-b, --backend <backend>', "only this backend's")
    .action(release);
  command.command('drain <name>').description('let a runner finish its jobs, and give it no others').action(drain);
  command.command('undrain <name>').description('give a drained runner jobs again').action(undrain);
  command.command('forget <name>').description('take an offline runner off the list').action(forget);
};
