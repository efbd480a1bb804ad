// Export and import. These work on D1 itself, between cycles, and the coordinator reads its memory again after each.
import {
  ARCHIVE_FORMAT,
  ARCHIVE_VERSION,
  type ArchivePage,
  type ImportState,
  type ImportUndone,
  type Manifest,
  type Moment,
} from '../../protocol/archive.ts';
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { VERSION } from '../../protocol/version.ts';
import { commit, type Database } from '../db/database.ts';
import type { StoredTable } from '../db/tables.ts';
import type { Loop } from '../engine/loop.ts';
import { randomHex } from '../secrets.ts';
import { readMoment } from './reads.ts';
import type { ImportRow } from './schema.ts';
import { archivedTables } from './tables.ts';
import {
  awaitRunners,
  deleteImport,
  deleteSomeRows,
  readImport,
  saveImport,
  storeRows,
  tablesWithHistory,
} from './writes.ts';

type Plane = Pick<Loop, 'db' | 'features'>;

const WAYS_OUT = 'Finish it by importing the same file again, or take it back with: bifrost import --undo';

/** The answer to every other command, until the import is finished or undone. */
export const importUnderWay = () =>
  problem('importing', `An import into this plane has begun, and nothing runs or changes until it ends. ${WAYS_OUT}`);

/** As JSON, which the Worker can pass on without spending its CPU time. */
export async function beginExport({ db, features }: Plane): Promise<string> {
  if ((await readImport(db))?.finished === false) throw importUnderWay();
  const { contents, ...moment } = await readMoment(db, archivedTables(features));
  const manifest: Manifest = {
    format: ARCHIVE_FORMAT,
    version: ARCHIVE_VERSION,
    id: randomHex(8),
    release: VERSION,
    createdAt: new Date().toISOString(),
    tables: contents,
  };
  return JSON.stringify({ manifest, ...moment } satisfies Moment);
}

function stateOf({ id, pages, finished }: ImportRow): ImportState {
  if (pages !== null) return { id, pages, finished };
  throw problem('conflict', 'An import into this plane is half undone. Finish that first: bifrost import --undo');
}

/** Migrations only add, so an older archive always fits. */
function requireFit({ tables, release }: Manifest, own: StoredTable[]): void {
  for (const { name, columns } of tables) {
    const known = own.find((table) => table.name === name)?.columns;
    const unknown = known ? columns.find((column) => !known.includes(column)) : name;
    if (unknown === undefined) continue;
    throw problem(
      'conflict',
      `The archive is from Bifrost ${release}, and this plane (${VERSION}) has no place for its ${quoted(unknown)}. Upgrade the plane, then import again.`,
    );
  }
}

export async function beginImport({ db, features }: Plane, manifest: Manifest): Promise<ImportState> {
  const earlier = await readImport(db);
  if (earlier?.id === manifest.id) return stateOf(earlier);
  if (earlier && !earlier.finished) {
    throw problem(
      'conflict',
      `This plane holds part of another archive, the one made at ${earlier.manifest.createdAt}. ${WAYS_OUT}`,
    );
  }
  requireFit(manifest, archivedTables(features));
  const past = await tablesWithHistory(db, archivedTables(features));
  if (past.length > 0) {
    throw problem(
      'conflict',
      `This plane has a history of its own (${past.join(', ')}), and two histories cannot be mixed. Nothing was changed. Import into a new plane: a new deployment, or bifrost serve with an empty BIFROST_HOME.`,
    );
  }
  const begun = { id: manifest.id, pages: 0, finished: false, manifest };
  await commit(db, [deleteImport(db), ...saveImport(db, begun)]);
  return stateOf(begun);
}

async function importWithId(db: Database, id: string): Promise<ImportRow> {
  const row = await readImport(db);
  if (row?.id === id) return row;
  throw problem('not_found', `No import has the id ${quoted(id)}. It may have been undone: import the file again.`);
}

const outOfOrder = ({ pages }: ImportState) =>
  problem('conflict', `The plane has ${pages} pages of this archive, and the next comes first. Import the file again.`);

/** A page is committed together with the count of pages, so one that comes twice is stored once. */
export async function importPage({ db }: Plane, id: string, number: number, page: ArchivePage): Promise<ImportState> {
  const row = await importWithId(db, id);
  const state = stateOf(row);
  if (number < state.pages) return state;
  if (number > state.pages || state.finished) throw outOfOrder(state);
  const table = row.manifest.tables.find(({ name }) => name === page.table);
  if (!table || page.rows.some((values) => values.length !== table.columns.length)) {
    throw problem('invalid_request', `The rows for ${quoted(page.table)} do not match the archive's manifest.`);
  }
  const next = { ...row, pages: number + 1 };
  await commit(db, [...storeRows(db, table.name, table.columns, page.rows), ...saveImport(db, next)]);
  return stateOf(next);
}

export async function finishImport({ db }: Plane, id: string, pages: number): Promise<ImportState> {
  const row = await importWithId(db, id);
  const state = stateOf(row);
  if (pages !== state.pages) throw outOfOrder(state);
  if (!row.finished) await commit(db, [awaitRunners(db, Date.now()), ...saveImport(db, { ...row, finished: true })]);
  return { ...state, finished: true };
}

/** The plane had no history when the import began, so all that it has now came from the archive. */
export async function undoImport({ db, features }: Plane): Promise<ImportUndone> {
  const row = await readImport(db);
  if (!row || row.finished) throw problem('conflict', 'This plane has no unfinished import. Nothing was changed.');
  const left = await tablesWithHistory(db, archivedTables(features));
  const done = left.length === 0;
  const deletions = left.map((table) => deleteSomeRows(db, table));
  await commit(db, done ? [deleteImport(db)] : [...deletions, ...saveImport(db, { ...row, pages: null })]);
  return { done };
}
