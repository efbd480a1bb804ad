import type { Command } from 'commander';
import { LIMITS } from '../../protocol/limits.ts';
import { REPORT_DEFAULT_HOURS } from '../../protocol/report.ts';
import { connect } from '../connection.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { printJson } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { asMarkdown, asText } from './formats.ts';
import { outlineOf } from './outline.ts';

const FORMATS = ['text', 'markdown', 'json'];

interface Options extends Globals {
  since?: string;
  format?: string;
  limit?: string;
}

async function report(options: Options): Promise<void> {
  const format = options.json ? 'json' : (options.format ?? 'text').toLowerCase().replace(/^md$/, 'markdown');
  if (!FORMATS.includes(format)) {
    throw new UsageError(`--format is one of ${FORMATS.join(', ')}, not ${JSON.stringify(options.format)}.`);
  }
  const since = options.since && (await import('../input/typed-time.ts')).typedTime('--since', options.since, 'past');
  const found = await connect(options).reports.report({ since, limit: options.limit });
  if (format === 'json') return printJson(found);
  // The outline's texts are printable already, and `print` would take the colours out.
  process.stdout.write(`${(format === 'text' ? asText : asMarkdown)(outlineOf(found))}\n`);
}

export default (command: Command) =>
  command
    .summary('the morning report: what is done, what failed, what it cost')
    .description('the morning report: branches to review, failures, what still waits, and the spend')
    .option('--since <time>', `such as 8h, 22:00 or yesterday (default: ${REPORT_DEFAULT_HOURS}h)`)
    .option('--format <format>', `${FORMATS.join(', ')} (default: text)`)
    .option(
      '-n, --limit <number>',
      `jobs listed in a section (default: ${LIMITS.pageDefault}, at most ${LIMITS.pageMax})`,
    )
    .addHelpText('after', examples('report', 'report --since "friday 18:00" --format markdown > weekend.md'))
    .action(report);
