import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Manifest } from '../../protocol/archive.ts';
import { connect } from '../connection.ts';
import { EXIT, UsageError } from '../exit.ts';
import { examples } from '../help.ts';
import { printResult, tell } from '../output/terminal.ts';
import type { Globals } from '../program.ts';
import { archivePages, checkArchive } from './archive-file.ts';
import { contentsOf, contentsText, progressOf } from './progress.ts';
import { type ArchiveSource, openSource } from './source.ts';

const UNFINISHED =
  'The import is unfinished, and the plane does nothing else meanwhile. Import the same file again to go on from here.';

function leave(): void {
  tell(UNFINISHED);
  process.exit(EXIT.interrupted);
}

/** Sends the pages that the plane does not have yet. */
async function send({ archive }: Client, source: ArchiveSource, manifest: Manifest, stored: number): Promise<void> {
  const advance = progressOf(stored > 0 ? 'Going on with the import of' : 'Importing', manifest);
  process.once('SIGINT', leave);
  try {
    let number = 0;
    for await (const page of archivePages(source)) {
      if (number >= stored) await archive.importPage(manifest.id, number, page);
      number += 1;
      advance(page);
    }
    await archive.finishImport(manifest.id, number);
  } catch (error) {
    tell(UNFINISHED);
    throw error;
  } finally {
    process.off('SIGINT', leave);
  }
}

async function importFile(file: string, options: Globals): Promise<void> {
  const client = connect(options);
  const source = await openSource(file);
  try {
    const manifest = await checkArchive(source);
    const { pages, finished } = await client.archive.beginImport(manifest);
    if (!finished) await send(client, source, manifest, pages);
    printResult(
      options,
      { id: manifest.id, createdAt: manifest.createdAt, ...contentsOf(manifest), changed: !finished },
      finished
        ? 'This plane has imported that archive already. Nothing was changed.'
        : `Imported ${contentsText(manifest)}, as of ${manifest.createdAt}.\nStop the old plane, or both will run the unfinished work. Runners need this plane's URL: ${client.url}`,
    );
  } finally {
    await source.close();
  }
}

async function undo(options: Globals): Promise<void> {
  await connect(options).archive.undoImport();
  printResult(options, { done: true }, 'Took the unfinished import back. The plane works again, with no history.');
}

export default (command: Command) =>
  command
    .description('fill a new plane from an exported file (needs an admin token)')
    .argument('[file]', 'the file, or - for stdin')
    .option('--undo', 'take back an import that did not finish')
    .addHelpText('after', examples('import backup.jsonl', 'gunzip -c backup.jsonl.gz | bifrost import -'))
    .action((file: string | undefined, options: Globals & { undo?: boolean }) => {
      if (Boolean(file) === Boolean(options.undo)) throw new UsageError('Give either a file to import, or --undo.');
      return file ? importFile(file, options) : undo(options);
    });
