import type { Command } from 'commander';
import { counted } from '../../protocol/text.ts';
import { errorMessage } from '../../runner/errors.ts';
import { EXIT } from '../exit.ts';
import { examples } from '../help.ts';
import { withOwnName } from '../invocation.ts';
import { oneLine, print, printJson, styled, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { writeBundle } from './bundle.ts';
import { examine, type NamedFinding } from './examine.ts';

interface Flags extends Globals {
  fix?: boolean;
  bundle?: string | true;
}

/** Gives the details of what it mended. */
async function mendAll(findings: NamedFinding[]): Promise<string[]> {
  const mended: string[] = [];
  for (const { mend, detail } of findings) {
    if (!mend) continue;
    try {
      await mend();
      mended.push(detail);
    } catch (error) {
      tell(`Not mended: ${detail} ${errorMessage(error)}`);
    }
  }
  return mended;
}

function printFindings(findings: NamedFinding[]): void {
  const width = Math.max(...findings.map(({ name }) => name.length));
  for (const { name, ok, detail, fix } of findings) {
    const [mark, style] = ok
      ? fix
        ? (['note', 'yellow'] as const)
        : (['ok', 'green'] as const)
      : (['FAULT', 'red'] as const);
    process.stdout.write(
      `${styled(style, mark.padEnd(5), process.stdout)}  ${name.padEnd(width)}  ${oneLine(detail)}\n`,
    );
    if (fix) print(withOwnName(`Fix: ${fix}`).replace(/^/gm, ' '.repeat(width + 9)));
  }
}

async function doctor(flags: Flags): Promise<void> {
  const first = await examine(flags);
  const mended = flags.fix ? await mendAll(first.findings) : [];
  const examination = mended.length > 0 ? await examine(flags) : first;
  const { findings } = examination;
  const bundle =
    flags.bundle && (await writeBundle(flags.bundle === true ? 'bifrost-report.json' : flags.bundle, examination));
  const faults = findings.filter(({ ok }) => !ok).length;
  if (faults > 0) process.exitCode = EXIT.failed;
  if (flags.json) return printJson({ ok: faults === 0, checks: findings, mended, bundle });

  printFindings(findings);
  const mendable = findings.filter(({ mend }) => mend).length;
  const summary = [
    ...mended.map((detail) => `Mended: ${detail}`),
    faults > 0 ? `${counted(faults, 'fault')}.` : 'No faults.',
    ...(mendable > 0 && !flags.fix ? [`To mend ${mendable} of these findings: bifrost doctor --fix`] : []),
    ...(bundle ? [`The bundle is in ${bundle}. Read it before you share it.`] : []),
  ];
  print(withOwnName(`\n${summary.join('\n')}`));
}

export default (command: Command) =>
  command
    .description('check this machine and the plane, and give the fix for each fault')
    .option('--fix', 'mend what is safe to mend')
    .option('--bundle [file]', 'also write the findings to a file, with no secrets (default bifrost-report.json)')
    .addHelpText('after', examples('doctor', 'doctor --fix', 'doctor --bundle'))
    .action(doctor);
