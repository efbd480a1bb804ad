import type { ArchivePage, Manifest } from '../../protocol/archive.ts';
import { counted } from '../../protocol/text.ts';
import { tell } from '../output/terminal.ts';

const TELL_EVERY_MS = 2000;

export function contentsOf({ tables }: Manifest) {
  const rowsOf = (table: string) => tables.find(({ name }) => name === table)?.rowCount ?? 0;
  return { jobs: rowsOf('jobs'), runs: rowsOf('runs'), rows: tables.reduce((sum, table) => sum + table.rowCount, 0) };
}

export function contentsText(manifest: Manifest): string {
  const { jobs, runs, rows } = contentsOf(manifest);
  return `${counted(jobs, 'job')} and ${counted(runs, 'run')} (${counted(rows, 'row')})`;
}

/** Gives a function to call with each page. It tells on stderr how far the work has come, every few seconds. */
export function progressOf(verb: string, manifest: Manifest): (page: ArchivePage) => void {
  const total = contentsOf(manifest).rows;
  let done = 0;
  let toldAt = Date.now();
  tell(`${verb} ${contentsText(manifest)}…`);
  return ({ table, rows }) => {
    done += rows.length;
    if (Date.now() - toldAt < TELL_EVERY_MS) return;
    toldAt = Date.now();
    tell(`${Math.floor((100 * done) / total)}%: ${counted(done, 'row')}, now ${table}`);
  };
}
