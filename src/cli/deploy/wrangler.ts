// Starts the version of wrangler that this release was tested with.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { execa, type Options } from 'execa';
import { devDependencies } from '../../../package.json';
import { inPackage } from '../../local/package-root.ts';
import { printable } from '../output/terminal.ts';

export const WRANGLER_PACKAGE = `wrangler@${devDependencies.wrangler}`;

/** A checkout has it. An installed package does not, since only a deploy needs it. */
function wranglerCommand(): [string, ...string[]] {
  const require = createRequire(inPackage('package.json'));
  try {
    const { version, bin } = require('wrangler/package.json');
    const folder = dirname(require.resolve('wrangler/package.json'));
    if (version === devDependencies.wrangler) return [process.execPath, join(folder, bin.wrangler)];
  } catch {
    // It is not installed.
  }
  return ['npx', '--yes', WRANGLER_PACKAGE];
}

class WranglerFailure extends Error {}

/** Refusals of Cloudflare's that a first deploy meets, by wrangler's words for them. */
const FIXES: [RegExp, string][] = [
  [
    /code: 10063/,
    'The account has no workers.dev subdomain yet. To get one, open Workers & Pages once at https://dash.cloudflare.com',
  ],
  [
    /code: 10072|\/schedules\) failed/,
    "Cloudflare refused the plane's cron trigger. An account may have 5 on the free plan: remove one from another Worker, or move to the paid plan",
  ],
];

/** `folder` has the configuration, and gets wrangler's own scratch files. */
export function wranglerIn(folder: string) {
  async function run(args: string[], options: Options, variables = {}): Promise<string> {
    const [file, ...first] = wranglerCommand();
    // The banner is what asks the registry for a newer version. WRANGLER_LOG=debug would spoil the JSON.
    const env = { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', WRANGLER_LOG: 'log', ...variables };
    const result = await execa(file, [...first, ...args], { ...options, cwd: folder, env, reject: false });
    if (!result.failed) return String(result.stdout);
    const said = printable(String(result.stderr || result.stdout || result.originalMessage || 'See above.')).trim();
    const fix = FIXES.find(([words]) => words.test(said))?.[1] ?? 'Mend this';
    throw new WranglerFailure(`wrangler ${args.join(' ')} failed. ${fix}, then deploy again:\n${said}`);
  }

  return {
    folder,
    /** Asks nothing, and gives what it printed. */
    unattended: (args: string[], variables?: object) => run(args, { stdin: 'ignore' }, variables),
    /** On the user's terminal, where it may ask questions. */
    onTerminal: (args: string[], variables?: object) =>
      run(args, { stdio: ['inherit', 'inherit', ['inherit', 'pipe']] }, variables),
    json: async <Result>(args: string[]): Promise<Result> => JSON.parse(await run(args, { stdin: 'ignore' })),
  };
}

export type Wrangler = ReturnType<typeof wranglerIn>;

/** Gives undefined if wrangler fails with these words. */
export const orUndefinedOn = <Result>(words: RegExp, attempt: Promise<Result>): Promise<Result | undefined> =>
  attempt.catch((error) => {
    if (error instanceof WranglerFailure && words.test(error.message)) return undefined;
    throw error;
  });
