import type { Command } from 'commander';
import { requirePlane } from '../../local/installation.ts';
import { planeVariables } from '../../local/variables.ts';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { PlaneVariables } from '../../protocol/plane-settings.ts';
import { VERSION } from '../../protocol/version.ts';
import { errorMessage } from '../../runner/errors.ts';
import { storeLogin } from '../auth/credentials.ts';
import { checkedUrl, storedLogin } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { createHome, environmentWith } from '../machine-settings.ts';
import { aligned } from '../output/table.ts';
import { printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { DEFAULT_NAME, deployCommand } from './command-line.ts';
import { deploy, type Plan, packWithoutSending } from './steps.ts';

interface Flags extends Globals {
  name: string;
  database?: string;
  account?: string;
  var?: string[];
  newToken?: boolean;
  dryRun?: boolean;
}

function checkedName(name: string): string {
  if (/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name)) return name;
  throw new UsageError(`--name takes up to 63 lower-case letters, digits and inner dashes, not ${quoted(name)}.`);
}

function checkedVariables(assignments: string[]): Record<string, string> {
  const names = Object.keys(PlaneVariables.shape);
  const entries = assignments.map((assignment) => {
    const [name = '', value] = assignment.split(/=(.*)/s);
    if (names.includes(name) && value?.trim()) return [name, value];
    throw new UsageError(
      `--var takes NAME=VALUE for ${names.join(', ')}, not ${quoted(name)}.${nearMiss(name, names)}`,
    );
  });
  try {
    return planeVariables(Object.fromEntries(entries));
  } catch (error) {
    throw new UsageError(errorMessage(error));
  }
}

const planOf = (flags: Flags): Plan => ({
  name: checkedName(flags.name),
  database: flags.database,
  variables: checkedVariables(flags.var ?? []),
  url: flags.url && checkedUrl(flags.url),
  home: createHome(environmentWith(flags)),
  account: flags.account ?? process.env.CLOUDFLARE_ACCOUNT_ID,
  newToken: flags.newToken ?? false,
  mayAsk: Boolean(process.stdin.isTTY && process.stdout.isTTY && !flags.json),
  progress: (step) => flags.json || tell(`${step}…`),
});

async function dryRun(plan: Plan, flags: Flags): Promise<void> {
  const { config, report } = await packWithoutSending(plan);
  const steps = [
    `create the D1 database ${plan.database ?? plan.name}, unless it exists`,
    'apply its new migrations',
    `upload the Worker ${plan.name} with a new admin token${plan.newToken ? '' : ', unless it has one'}`,
    'wait until it answers, and log this machine in',
  ];
  const text = `${report.trim()}\n\nNothing was sent. With ${config}, a deploy would:\n- ${steps.join('\n- ')}`;
  printResult(flags, { dryRun: true, config, steps, report }, text);
}

async function deployAndLogIn(plan: Plan, flags: Flags): Promise<void> {
  const { admin, ...deployment } = await deploy(plan);
  const { url, account, isNew } = deployment;
  // An upgrade does not take commands away from another plane that the user has since logged in to.
  const logsIn = admin !== undefined && (isNew || (storedLogin(plan.home)?.url ?? url) === url);
  if (logsIn) storeLogin(plan.home, { url, token: admin.token });
  const facts = aligned([
    ['Plane', url],
    ['Account', account.name],
    ['Admin token', admin ? `in ${admin.file}` : 'unchanged, and not on this machine'],
  ]);
  const next = logsIn
    ? 'Commands here now use it.\nFor a runner on this machine: bifrost runner\nFor one elsewhere: bifrost token create NAME --role runner'
    : `To use it from here: bifrost login ${url}${admin ? '' : `\nIf the token is lost: ${deployCommand(plan.name)} --new-token`}`;
  printResult(
    flags,
    { ...deployment, version: VERSION, tokenFile: admin?.file ?? null, loggedIn: logsIn },
    `Bifrost ${VERSION} is running on Cloudflare.\n\n${facts}\n\n${withOwnName(next)}`,
  );
}

export default (command: Command) =>
  command
    .description('put the plane on Cloudflare, or upgrade it there')
    .option('--name <name>', 'of the Worker and its database', DEFAULT_NAME)
    .option('--database <name>', 'where the database has another name than the Worker')
    .option('--account <id-or-name>', 'where your login has several (CLOUDFLARE_ACCOUNT_ID)')
    .option('--var <NAME=VALUE...>', "the plane's settings, such as BIFROST_BACKEND=gemini; later deploys keep them")
    .option('--new-token', 'replace the admin token')
    .option('--dry-run', 'check and pack everything, and send nothing')
    .addHelpText('after', examples('deploy', 'deploy --dry-run', 'deploy --url https://jobs.example.com'))
    .action((flags: Flags) => {
      requirePlane();
      return (flags.dryRun ? dryRun : deployAndLogIn)(planOf(flags), flags);
    });
