import type { Command } from 'commander';
import { trusting } from '../../runner/owner/project-servers.ts';
import { sandboxGrants } from '../../runner/sandbox/grants.ts';
import { repositoryFilters } from '../../runner/workspace/git/filters.ts';
import { findRepository, type Repository } from '../../runner/workspace/git/repository.ts';
import {
  addRoot,
  parseRoot,
  type RootOptions,
  removeRoot,
  storedRoots,
  type TrustedServer,
} from '../../runner/workspace/roots.ts';
import { examples, repeated } from '../help.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { printTable } from '../output/table.ts';
import { printJson, printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const home = (options: Globals) => homeOf(environmentWith(options));

interface AddOptions extends Globals, Omit<RootOptions, 'trustedFilters' | 'trustedServers'> {
  trustMcp?: string[];
  trustFilters?: boolean;
}

/** As they are set today, so that an agent which later rewrites the repository's config gains nothing. */
async function filtersToTrust(folder: string) {
  const { top, git } = await findRepository(folder, { environment: process.env }).catch(
    () => ({}) as Partial<Repository>,
  );
  if (!git || top !== folder)
    throw new Error(`--trust-filters needs the top folder of a git repository, and ${folder} is none.`);
  const filters = repositoryFilters(await git.config());
  if (filters.length > 0) return filters;
  throw new Error(
    `The git config of ${folder} sets no filter. Set it up first, as with git-crypt unlock. One in your global config needs no trust.`,
  );
}

/** A root's options in words: each as a line of `add`, and as a column of `list`. */
const described = ({
  setup,
  setupNeeds,
  copy,
  land,
  trustedFilters = [],
  trustedServers = [],
  serialChecks,
  ...sandbox
}: RootOptions) => [
  { column: 'SETUP', label: 'Their worktrees are set up with', text: setup },
  { column: 'SETUP NEEDS', label: 'Its result is reused until there is a change in', text: setupNeeds?.join(', ') },
  { column: 'COPY', label: 'Their worktrees get a copy of', text: copy?.join(', ') },
  { column: 'LAND', label: 'Their changes may land on', text: land?.join(', ') },
  {
    column: 'FILTERS',
    label: "The runner's git runs these filters",
    text: trustedFilters.flatMap(([key, value]) => (key.endsWith('.required') ? [] : value)).join(', '),
  },
  {
    column: 'MCP',
    label: 'Their agents get these MCP servers',
    text: [...new Set(trustedServers.map(({ name }) => name))].join(', '),
  },
  { column: 'CHECKS', label: 'Their checks run', text: serialChecks ? 'one at a time' : undefined },
  { column: 'SANDBOX READS', label: 'Their sandboxes may read', text: sandbox.sandboxRead?.join(', ') },
  { column: 'SANDBOX WRITES', label: 'Their sandboxes may write', text: sandbox.sandboxWrite?.join(', ') },
  { column: 'SANDBOX VARIABLES', label: 'Their sandboxes get', text: sandbox.sandboxEnv?.join(', ') },
];

const pinText = ({ name, file, definition }: TrustedServer) =>
  `Trusted as ${name} from ${file}: ${JSON.stringify(definition)}`;

const SERVERS_RUN_AS_YOU =
  "A server runs as you, in the job's folder. If it runs a file of the project, an agent can change that file.";

async function add(typed: string, options: AddOptions): Promise<void> {
  const { trustFilters, trustMcp } = options;
  const { path } = parseRoot(typed, process.cwd());
  const trust = trustFilters !== undefined && { trustedFilters: trustFilters ? await filtersToTrust(path) : [] };
  const earlier = storedRoots(home(options)).find((root) => root.path === path)?.trustedServers;
  const servers = trustMcp && { trustedServers: trusting(path, trustMcp, earlier) };
  const root = addRoot(home(options), typed, process.cwd(), {
    ...options,
    ...trust,
    ...servers,
    ...sandboxGrants(options, home(options), process.cwd()),
  });
  const lines = described(root).flatMap(({ label, text }) => (text ? `${label}: ${text}` : []));
  if (servers?.trustedServers.length) lines.push(...servers.trustedServers.map(pinText), SERVERS_RUN_AS_YOU);
  printResult(options, root, [`Jobs may now work in ${root.path}, as the project ${root.name}.`, ...lines].join('\n'));
}

async function list(options: Globals): Promise<void> {
  const roots = storedRoots(home(options));
  if (options.json) printJson({ roots });
  else if (roots.length === 0) tell('No root has been added here. For all that each runner has, run: bifrost runners');
  else {
    const isUsed = (_: unknown, index: number) => roots.some((root) => described(root)[index]?.text);
    const cells = (root: RootOptions) => described(root).filter(isUsed);
    await printTable(
      ['NAME', 'PATH', ...cells({}).map(({ column }) => column)],
      roots.map((root) => [root.name, root.path, ...cells(root).map(({ text }) => text ?? '')]),
    );
  }
}

function remove(nameOrPath: string, options: Globals): void {
  const root = removeRoot(home(options), nameOrPath, process.cwd());
  printResult(options, root, `Removed the root ${root.name} (${root.path}).`);
}

export default (command: Command) => {
  command
    .description("choose the folders that this machine's runner may work in; it needs no restart")
    .addHelpText(
      'after',
      examples('root add .', 'root add shop=~/code/web-shop --setup "npm ci" --copy .env', 'root remove shop'),
    );
  command
    .command('add')
    .argument('<folder>', 'PATH or NAME=PATH')
    .description('allow a folder')
    .option('--setup <command>', 'prepares each new worktree, unless its job says otherwise; "" clears it')
    .option(
      '--setup-needs <path>',
      'a file, folder or pattern that the setup depends on, so that its result is reused until one changes; repeat it for more; "" clears them',
      repeated,
    )
    .option(
      '--copy <path>',
      'an ignored file or folder that each new worktree gets; repeat it for more; "" clears them',
      repeated,
    )
    .option('--land <branch>', 'a branch that changes may land on; repeat it for more; "" clears them', repeated)
    .option('--trust-filters', "run the filters that the repository's config sets today, such as git-crypt")
    .option('--no-trust-filters', 'take that back')
    .option(
      '--trust-mcp <name>',
      'an MCP server of the project that agents get, as it is declared today; repeat it for more; "" clears them',
      repeated,
    )
    .option('--serial-checks', "have a repository's checks take turns, as when they listen on one port")
    .option('--no-serial-checks', 'take that back')
    .option('--sandbox-read <path>', 'a path that its sandboxes may read; repeat it for more; "" clears them', repeated)
    .option('--sandbox-write <path>', 'the same, to write as well', repeated)
    .option('--sandbox-env <name>', "the same, for one of the runner's variables", repeated)
    .action(add);
  command.command('list', { isDefault: true }).description('list the folders that were added').action(list);
  command.command('remove <name-or-path>').description('take one back').action(remove);
};
