import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { scheduleWarnings } from '../../protocol/fleet-warnings.ts';
import type { JobInput } from '../../protocol/job-request.ts';
import { MISSED_RULES, OVERLAP_RULES, type Schedule, type ScheduleInput } from '../../protocol/schedule.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { attaching } from '../files/attach.ts';
import { commaList, examples } from '../help.ts';
import { AS_THE_PROMPT, unreadPipe } from '../input/piped-text.ts';
import { wordsOrStdin } from '../input/text-input.ts';
import { withOwnName } from '../invocation.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printResult, warn } from '../output/terminal.ts';
import { fromNow, machineZone } from '../output/time-text.ts';
import type { Globals } from '../program.ts';
import { changedJob } from '../submission/changed-job.ts';
import { hasTask, jobFromPrompt } from '../submission/draft.ts';
import { withFlagNames } from '../submission/flag-faults.ts';
import { warnOfFleet } from '../submission/fleet-warnings.ts';
import { fieldsFromFlags, jobOptions, scratchOption } from '../submission/job-flags.ts';
import { modelWarnings } from '../submission/model-warning.ts';
import { announceQueued, followOption, type QueuedOptions } from '../submission/queued.ts';
import { lastJobText, scheduleText, taskText } from './view.ts';

interface Options extends Globals, Pick<ScheduleInput, 'overlap' | 'missed' | 'paused'> {
  zone?: string;
  cron?: string;
  rename?: string;
  without?: string[];
}

/** Submit's flags for one job's own time and its place in a chain. */
const NOT_FOR_SCHEDULES = ['--at', '--after', '--inherit', '--name'];

const printSchedule = (options: Globals, schedule: Schedule) => printResult(options, schedule, scheduleText(schedule));

async function printSaved(client: Client, saving: Promise<Schedule>, options: Globals): Promise<void> {
  const schedule = await saving.catch(withFlagNames);
  printSchedule(options, schedule);
  warn(modelWarnings(schedule.job));
  await warnOfFleet(client, [schedule.job]);
}

async function add(name: string, cron: string, words: string[], options: Options): Promise<void> {
  const { zone: timeZone = machineZone(), overlap, missed, paused } = options;
  const flags = fieldsFromFlags(options);
  const prompt = await wordsOrStdin(words);
  if (!prompt.trim() && !hasTask(flags.payload)) {
    throw new UsageError('The prompt is missing. Give it after the cron expression, or - to read it from stdin.');
  }
  const draft = jobFromPrompt(prompt || undefined, flags) as JobInput;
  const client = connect(options);
  const input = { name, cron, timeZone, overlap, missed, paused, job: await attaching(client)(draft) };
  await printSaved(client, client.schedules.create(input), options);
  warn(unreadPipe(AS_THE_PROMPT));
}

async function change(name: string, words: string[], options: Options): Promise<void> {
  const client = connect(options);
  const { rename, cron, zone: timeZone, overlap, missed } = options;
  const before = await client.schedules.get(name);
  const job = changedJob(before.job, await wordsOrStdin(words), fieldsFromFlags(options), options.without);
  const changes = { name: rename, cron, timeZone, overlap, missed, job: await attaching(client)(job) };
  if (Object.values(changes).every((value) => value === undefined)) {
    throw new UsageError('Nothing to change was given. See: bifrost schedule change --help');
  }
  await printSaved(client, client.schedules.change(before.id, changes), options);
  if (words.length > 0) warn(unreadPipe(AS_THE_PROMPT));
}

async function list(options: Globals): Promise<void> {
  const client = connect(options);
  const schedules = await client.schedules.list();
  if (options.json) return printJson({ schedules });
  if (schedules.length === 0) return print(withOwnName('No schedules. Add one with: bifrost schedule add'));
  await printTable(
    ['NAME', 'CRON', 'ZONE', 'NEXT', 'LAST JOB', 'TASK'],
    schedules.map((schedule) => [
      schedule.name,
      schedule.cron,
      schedule.timeZone,
      schedule.nextRunAt ? fromNow(schedule.nextRunAt) : { text: 'paused', style: schedule.error ? 'red' : 'yellow' },
      lastJobText(schedule) ?? '-',
      taskText(schedule),
    ]),
    { spare: ['ZONE', 'CRON'] },
  );
  const fleet = await client.runners.list();
  const notes = schedules.flatMap((each) => scheduleWarnings(each, fleet).map((text) => `${each.name}: ${text}`));
  if (notes.length > 0) print(`\n${notes.join('\n')}`);
}

async function show(name: string, options: Globals): Promise<void> {
  const client = connect(options);
  const schedule = await client.schedules.get(name);
  printSchedule(options, schedule);
  await warnOfFleet(client, [schedule.job]);
}

const setPaused = (paused: boolean) => async (name: string, options: Globals) =>
  printSchedule(options, await connect(options).schedules.change(name, { paused }));

async function run(name: string, options: QueuedOptions): Promise<void> {
  const client = connect(options);
  await announceQueued(client, await client.schedules.run(name), options);
}

async function remove(name: string, options: Globals): Promise<void> {
  const schedule = await connect(options).schedules.remove(name);
  printResult(options, schedule, `Removed the schedule ${schedule.name}. Its jobs stay.`);
}

function withRulesAndJobFlags(command: Command): Command {
  command
    .option('--zone <zone>', "its time zone, such as Europe/Berlin (at first, this machine's)")
    .option('--overlap <rule>', `while its last job is unfinished: ${OVERLAP_RULES.join(', ')} (at first, skip)`)
    .option('--missed <rule>', `for ticks missed in an outage: ${MISSED_RULES.join(', ')} (at first, once)`);
  for (const option of jobOptions()) if (!NOT_FOR_SCHEDULES.includes(option.long ?? '')) command.addOption(option);
  return command.addOption(scratchOption());
}

export default (command: Command) => {
  command
    .description('create jobs at set times')
    .addHelpText(
      'after',
      examples(
        'schedule add deps "0 2 * * mon-fri" "Update the dependencies" --worktree --verify "npm test"',
        'schedule add sweep @weekly --mode sweep --zone Asia/Tokyo',
        'schedule change deps --cron "30 3 * * *" --model sonnet',
        'schedule run deps --follow',
      ),
    );
  withRulesAndJobFlags(command.command('add').alias('create'))
    .description('add a schedule, and print its next times')
    .argument('<name>')
    .argument('<cron>', 'minute, hour, day of month, month and day of week, in quotes')
    .argument('[prompt...]', 'what to do, or - to read it from stdin')
    .option('--paused', 'do not start it yet')
    .action(add);
  command.command('list', { isDefault: true }).description('list the schedules').action(list);
  command.command('show <name>').description('show its next times, and what became of its last ticks').action(show);
  withRulesAndJobFlags(command.command('change <name> [prompt...]'))
    .description('change its times, its rules or its job')
    .option('--cron <cron>', 'its new times')
    .option('--rename <name>', 'its new name')
    .option('--without <flags>', 'take these flags off its job, such as verify,worktree', commaList)
    .action(change);
  command.command('pause <name>').description('stop its ticks').action(setPaused(true));
  command.command('resume <name>').description('start again from its next time').action(setPaused(false));
  command.command('run <name>').description('create its job now').addOption(followOption()).action(run);
  command.command('remove <name>').alias('delete').description('remove it, and keep its jobs').action(remove);
};
