import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { isFreeName } from '../../protocol/backend-name.ts';
import { addCommand, addedAgentsOf, BACKENDS } from '../../protocol/backends.ts';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { shellWord } from '../../protocol/text.ts';
import { describeGreeting, greet } from '../../runner/agents/acp/greet.ts';
import { findAdded } from '../../runner/agents/find.ts';
import { isOpenCode } from '../../runner/agents/opencode/adapter.ts';
import { type AddedAgent, storeAgents, storedAgents } from '../../runner/owner/added-agents.ts';
import { runnerFolder } from '../../runner/spool/spool.ts';
import { isFolder } from '../../runner/workspace/roots.ts';
import { connect } from '../connection.ts';
import { settingsFrom } from '../daemon/daemon.ts';
import { UsageError } from '../exit.ts';
import { commaList, examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { absolutePath, homeOf } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { printJson, printResult, tell, warn } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const DECLARED_WITHIN_MS = 5000;
const POLL_MS = 100;

const ONLY_IF_IT_ASKS =
  'Permissions hold only for what it asks to do. If it acts without asking, only a sandbox confines it (submit --sandbox).';

const homeFrom = (options: Globals) => homeOf(settingsFrom(options).settings);

const asName = (typed: string) => typed.trim().toLowerCase();

function checkedName(typed: string): string {
  if (isFreeName(asName(typed))) return asName(typed);
  throw new UsageError(
    `An agent cannot be named ${quoted(typed)}. Use up to 40 letters, digits, - and _, starting with a letter, and nothing that is or looks like ${BACKENDS.join(', ')}.`,
  );
}

function checkedKey(name: string): string {
  if (/^(?!BIFROST_)[A-Z_]\w*$/i.test(name)) return name;
  // What was typed may be the key itself.
  throw new UsageError('--key takes the name of a variable, such as ANTHROPIC_API_KEY. Its value goes in .env.');
}

/** An agent starts in each job's folder, where a relative path would name a file that a job can write. */
function anchored([program = '', ...args]: string[]): AddedAgent['command'] {
  const isFile = (word: string) => /[./]/.test(word) && existsSync(absolutePath(word)) && !isFolder(absolutePath(word));
  return [
    program.includes('/') ? absolutePath(program) : program,
    ...args.map((word) => (isFile(word) ? absolutePath(word) : word)),
  ];
}

/** The plane refuses a name that no runner has declared, so a job on a script's next line would come too early. */
async function untilDeclared(name: string, options: Globals): Promise<void> {
  const [client, home] = [connect(options), homeFrom(options)];
  for (const end = Date.now() + DECLARED_WITHIN_MS; Date.now() < end; ) {
    const online = (await client.runners.list()).filter((runner) => runner.online);
    const own = online.filter((runner) => existsSync(runnerFolder(home, runner.name)));
    if (own.every((runner) => addedAgentsOf([runner]).includes(name))) return;
    await sleep(POLL_MS);
  }
}

async function add(typed: string, words: string[], options: Globals & { key?: string[] }): Promise<void> {
  const { settings } = settingsFrom(options);
  const [name, home] = [checkedName(typed), homeOf(settings)];
  if (!words[0]?.trim()) throw new UsageError(`Give the command that starts it: ${addCommand(name)}`);
  const agent: AddedAgent = {
    name,
    command: anchored(words),
    keys: (options.key ?? []).map(checkedKey),
  };
  const program = findAdded(agent, settings);
  if ('problem' in program) throw new Error(program.problem);

  const greeting = await greet(agent, settings);
  if (!('problem' in greeting)) agent.product = greeting.product;
  storeAgents(home, [...storedAgents(home).filter((other) => other.name !== name), agent]);
  // No plane need be running.
  await untilDeclared(name, options).catch(() => {});

  const unset = agent.keys.filter((key) => !settings[key]);
  warn(unset.map((key) => `${key} is not set here. Put it in the runner's .env.`));
  if ('problem' in greeting) warn([greeting.problem]);
  const lines =
    'problem' in greeting
      ? [`Added ${name}, though it does not work yet.`]
      : [
          `Added ${describeGreeting(name, greeting)}`,
          ...(isOpenCode(agent) ? [] : [ONLY_IF_IT_ASKS]),
          withOwnName(`Try it: bifrost submit "Say hello" --backend ${name} --scratch --follow`),
        ];
  printResult(options, agent, lines.join('\n'));
}

async function list(options: Globals): Promise<void> {
  const agents = storedAgents(homeFrom(options));
  if (options.json) printJson({ agents });
  else if (agents.length === 0) tell(`No agent has been added here. To add one: ${addCommand('NAME')}`);
  else {
    await printTable(
      ['NAME', 'COMMAND', 'KEYS'],
      agents.map(({ name, command, keys }) => [name, command.map(shellWord).join(' '), keys.join(', ')]),
    );
  }
}

function remove(typed: string, options: Globals): void {
  const home = homeFrom(options);
  const agents = storedAgents(home);
  const agent = agents.find(({ name }) => name === asName(typed));
  if (!agent) {
    const names = agents.map(({ name }) => name);
    throw new Error(`No agent named ${quoted(typed)} was added here.${nearMiss(typed, names)} See: bifrost agent list`);
  }
  storeAgents(
    home,
    agents.filter((other) => other !== agent),
  );
  printResult(options, agent, `Removed the agent ${agent.name}.`);
}

export default (command: Command) => {
  command
    .description("give this machine's runner any agent that speaks the Agent Client Protocol; it needs no restart")
    .addHelpText(
      'after',
      examples(
        'agent add opencode -- opencode acp',
        'submit "Fix the flaky test" -b opencode',
        'agent remove opencode',
      ),
    );
  command
    .command('add')
    .argument('<name>', 'what jobs give as their backend')
    .argument('[command...]', 'the program and its arguments, after --')
    .description('add an agent, or replace the one of that name')
    .option(
      '--key <variable>',
      'a withheld key that this agent gets, such as ANTHROPIC_API_KEY; repeat it for more',
      commaList,
    )
    .action(add);
  command.command('list', { isDefault: true }).description('list the agents that were added').action(list);
  command.command('remove <name>').description('take one back').action(remove);
};
