import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { examples } from '../help.ts';
import { printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { archiveLines } from './archive-file.ts';
import { writeArchive } from './destination.ts';
import { contentsOf, contentsText, progressOf } from './progress.ts';

const TOO_BUSY =
  'warning: The plane had too much unfinished work to read at one instant. The archive is sound only if no job or run moved meanwhile. If one may have, stop the runners and export again.';

const datedName = () => `bifrost-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}Z.jsonl`;

async function exportPlane(file = datedName(), options: Globals): Promise<void> {
  const reading = await connect(options).archive.export();
  const { manifest, isExact } = reading;
  await writeArchive(file, archiveLines(reading, progressOf('Exporting', manifest)));
  if (!isExact) tell(TOO_BUSY);
  if (file === '-') return tell(`Exported ${contentsText(manifest)}.`);
  printResult(
    options,
    { file, id: manifest.id, createdAt: manifest.createdAt, ...contentsOf(manifest), isExact },
    `Exported ${contentsText(manifest)} to ${file}. It holds prompts, output and notification secrets: keep it private.`,
  );
}

export default (command: Command) =>
  command
    .description('save all that the plane holds to one file (needs an admin token)')
    .argument('[file]', 'where to, or - for stdout (default: bifrost-DATE.jsonl)')
    .addHelpText('after', examples('export backup.jsonl', 'export - | gzip > backup.jsonl.gz'))
    .action(exportPlane);
