import type { Command } from 'commander';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { AGENT_BACKENDS } from '../../protocol/backends.ts';
import { check, Instant, oneOf, quoted } from '../../protocol/fields.ts';
import { explainFailure } from '../../runner/failures/explain.ts';
import { UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { readStdinLoosely } from '../input/text-input.ts';
import { aligned } from '../output/table.ts';
import { printResult } from '../output/terminal.ts';
import { machineZone } from '../output/time-text.ts';
import type { Globals } from '../program.ts';

const Flags = z.object({
  backend: oneOf(AGENT_BACKENDS),
  now: Instant.default(() => new Date().toISOString()),
  zone: z
    .string()
    .trim()
    .refine(IANAZone.isValidZone, { error: ({ input }) => `must be a zone such as Europe/Oslo, not ${quoted(input)}.` })
    .default(machineZone),
});

async function explain(options: Globals): Promise<void> {
  const flags = check(Flags, options, 'A flag');
  if (flags.errors) throw new UsageError(flags.errors.map(({ message }) => `--${message}`).join(' '));
  const { backend, now, zone } = flags.value;
  const found = explainFailure({ backend, text: await readStdinLoosely(), now: Date.parse(now), zone });
  const retryAt = found.retryAt === null ? null : new Date(found.retryAt).toISOString();
  const text = aligned([
    ['Kind', found.kind ?? 'not recognised'],
    ['Retry at', retryAt ?? 'not stated'],
  ]);
  printResult(options, { kind: found.kind, retryAt }, text);
}

export default (command: Command) =>
  command
    .description("read an agent's failure on stdin, and say how a runner would take it")
    .option('-b, --backend <backend>', `the CLI that printed it: ${AGENT_BACKENDS.join(', ')} (required)`)
    .option('--now <time>', 'when it was printed, in ISO 8601 (default: now)')
    .option('--zone <zone>', "the runner's time zone (default: this machine's)")
    .addHelpText('after', examples('echo "Usage limit reached, resets 3pm" | bifrost explain --backend claude --json'))
    .action(explain);
