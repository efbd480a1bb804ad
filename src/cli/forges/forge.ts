import type { Command } from 'commander';
import { FORGE_KINDS, type Forge, type ForgeInput, type ForgeKind } from '../../protocol/forge.ts';
import { forgeAddress } from '../../protocol/forge-address.ts';
import { issueJobOf } from '../../protocol/forge-job.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { readSecret } from '../input/secret-input.ts';
import { withOwnName } from '../invocation.ts';
import { printTable } from '../output/table.ts';
import { print, printJson, printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { jobFromFile, movesJob } from '../submission/draft.ts';
import { withFlagNames } from '../submission/flag-faults.ts';
import { warnOfFleet } from '../submission/fleet-warnings.ts';
import { fieldsFromFlags, jobOptionsNamed } from '../submission/job-flags.ts';

interface Options extends Globals {
  kind?: ForgeKind;
  label?: string;
  prompt?: string;
  sandbox: boolean;
}

/** Those of submit's flags that can hold for every issue. */
const FOR_ISSUES = [
  ...['backend', 'model', 'effort', 'permissions', 'ask', 'fallback', 'cwd', 'project', 'runner', 'base', 'setup'],
  ...['verify', 'verify-rounds', 'verify-timeout', 'priority', 'timeout', 'max-cost', 'max-tokens'],
];

/** Undefined with no such flag, so that a new token alone keeps the defaults that the forge has. */
function jobDefaults({ prompt, sandbox, ...options }: Options): ForgeInput['job'] {
  const flags = fieldsFromFlags(options);
  const payload = { ...flags.payload, ...(prompt && { prompt }), ...(!sandbox && { sandbox }) };
  if (Object.keys({ ...flags.job, ...payload }).length === 0) return undefined;
  const job = movesJob(flags) ? jobFromFile({}, { ...flags, payload }) : { ...flags.job, payload };
  return job as ForgeInput['job'];
}

async function add(typed: string, options: Options): Promise<void> {
  const address = forgeAddress(typed);
  if (!address) throw new UsageError("Give the repository's address, such as https://github.com/OWNER/NAME.");
  const { url, repo } = address;
  const kind = options.kind ?? address.kind;
  if (!kind) throw new UsageError(`Say what ${url} is: --kind gitea (Forgejo too), or --kind github.`);
  const job = jobDefaults(options);
  const client = connect(options);
  const token = await readSecret(`a token for ${repo} at ${url}`);
  if (!token) throw new UsageError(`No token was given for ${repo}. Paste or pipe one in.`);
  const forge = await client.forges.add({ kind, url, repo, token, label: options.label, job }).catch(withFlagNames);
  const lines = [
    `Added ${forge.repo}, as ${forge.account}. To start a job, give an issue the label ${forge.label}, or comment /bifrost on it.`,
    'The plane asks the forge for news. If the forge can reach the plane, a webhook tells it at once:',
    `  URL     ${forge.webhookUrl}`,
    `  Secret  ${forge.webhookSecret}`,
  ];
  printResult(options, forge, lines.join('\n'));
  await warnOfFleet(client, [issueJobOf(forge)]);
}

const stateOf = ({ errorKind }: Forge) => (errorKind ? { text: errorKind, style: 'red' as const } : 'ok');

async function list(options: Globals): Promise<void> {
  const forges = await connect(options).forges.list();
  if (options.json) return printJson({ forges });
  if (forges.length === 0) return print(withOwnName('No forges. Add one with: bifrost forge add URL'));
  await printTable(
    ['REPOSITORY', 'SERVER', 'ACCOUNT', 'LABEL', 'STATE'],
    forges.map((forge) => [forge.repo, forge.url, forge.account, forge.label, stateOf(forge)]),
  );
  for (const { repo, error } of forges) if (error) tell(`${repo}: ${error}`);
}

async function remove(typed: string, options: Globals): Promise<void> {
  const { forges } = connect(options);
  const address = forgeAddress(typed);
  const atAddress = (await forges.list()).find(({ url, repo }) => url === address?.url && repo === address.repo);
  const forge = await forges.remove(atAddress?.id ?? typed);
  printResult(options, forge, `Removed ${forge.repo}. Its pull requests stay as they are.`);
}

export default (command: Command) => {
  command
    .description('connect a repository on GitHub, Gitea or Forgejo (needs an admin token)')
    .addHelpText(
      'after',
      examples(
        'forge add https://github.com/acme/shop --setup "npm ci" --verify "npm test"',
        'forge add https://git.example.com/acme/shop --kind gitea < token.txt',
        'forge remove acme/shop',
      ),
    );
  const adding = command
    .command('add')
    .description('add a repository, or give it a new token. The token is asked for, or read from stdin')
    .argument('<repository>', 'its address, or OWNER/NAME on GitHub')
    .option('--kind <kind>', `${FORGE_KINDS.join(', ')} (Forgejo is gitea)`)
    .option('--label <label>', 'the label that starts a job for an issue (at first, bifrost)')
    .option('--prompt <text>', 'what the agent reads before each issue')
    .option('--no-sandbox', 'do not confine jobs from issues')
    .action(add);
  for (const option of jobOptionsNamed(FOR_ISSUES)) adding.addOption(option.helpGroup('For each job:'));
  command.command('list', { isDefault: true }).description('list the repositories, with their faults').action(list);
  command.command('remove <repository>').alias('delete').description('forget it and its token').action(remove);
};
