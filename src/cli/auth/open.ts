import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { renderUnicodeCompact } from 'uqr';
import { isLoopbackUrl } from '../../local/address.ts';
import { clientOf, connectionOf } from '../connection.ts';
import { examples } from '../help.ts';
import { environmentWith } from '../machine-settings.ts';
import { print, printJson, styled, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';

const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

/** The link has been printed, so a machine with no browser loses nothing. */
function showInBrowser(url: string): void {
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  spawn(program, [...args, url], { detached: true, stdio: 'ignore' })
    .on('error', () => tell('No browser could be started here. Open the link yourself.'))
    .unref();
}

function printQr(url: string): void {
  // The blocks are the code's light squares, so the colours are set: a light terminal would invert them.
  for (const line of renderUnicodeCompact(url, { border: 2 }).split('\n')) {
    process.stdout.write(`${styled(['whiteBright', 'bgBlack'], line, process.stdout)}\n`);
  }
  if (isLoopbackUrl(url)) {
    tell(
      'A phone cannot reach this address. Deploy the plane, or on a network that you trust, start it with its address there: bifrost up --host ADDRESS',
    );
  }
}

async function open(id: string | undefined, options: Globals & { qr?: boolean; browser: boolean }): Promise<void> {
  const connection = connectionOf(environmentWith(options));
  const client = clientOf(connection);
  const link = await client.sessions.link(id === undefined ? '/' : `/remote/${(await client.jobs.get(id)).id}`);
  if (options.qr && connection.networkUrl) link.url = link.url.replace(new URL(link.url).origin, connection.networkUrl);
  if (options.json) return printJson(link);
  print(link.url);
  tell(`It signs one browser in, until ${new Date(link.expiresAt).toLocaleTimeString([], { timeStyle: 'short' })}.`);
  if (options.qr) printQr(link.url);
  else if (options.browser && process.stdout.isTTY) showInBrowser(link.url);
}

export default (command: Command) =>
  command
    .description('open the dashboard with a single-use sign-in link')
    .argument('[id]', 'a job to show, by its id or a unique prefix of it')
    .option('--qr', 'show the link as a QR code, for a phone')
    .option('--no-browser', 'only print the link')
    .addHelpText('after', examples('open', 'open 3f2a', 'open --qr'))
    .action(open);
