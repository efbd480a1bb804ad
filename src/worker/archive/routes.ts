import {
  ArchivePage,
  ImportState,
  ImportUndone,
  Manifest,
  Moment,
  NumberedRows,
  PAGE_MAX_BYTES,
} from '../../protocol/archive.ts';
import { fields, quoted, wholeNumber } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import { inReader } from '../http/reader.ts';
import { type Route, route } from '../http/route.ts';
import { beginExport, beginImport, finishImport, importPage, undoImport } from './commands.ts';
import { readPage } from './reads.ts';
import { archivedTables } from './tables.ts';

const EXPORT = '/api/export';
const IMPORT = '/api/import';
const roles = ['admin'] as const;
const count = wholeNumber(0, Number.MAX_SAFE_INTEGER);

const exportPage = inReader('export', ({ db, features }, wanted: string, after: number, through: number) => {
  const table = archivedTables(features).find(({ name }) => name === wanted);
  if (!table) throw problem('not_found', `No table is named ${quoted(wanted)}. ${EXPORT} lists them.`);
  return readPage(db, table, after, through);
});

export const archiveRoutes: Route[] = [
  route(
    {
      method: 'get',
      paths: [EXPORT],
      summary: 'Begin an export: the manifest, and the rows that may still change',
      roles,
      result: Moment,
    },
    async ({ coordinator }) =>
      new Response(await coordinator.run(beginExport), { headers: { 'content-type': 'application/json' } }),
  ),

  route(
    {
      method: 'get',
      paths: [`${EXPORT}/{table}`],
      summary: "A page of a table's rows, between two ids",
      roles,
      query: { after: count, through: count },
      result: NumberedRows,
    },
    (context) => exportPage(context, context.params.table, context.query.after, context.query.through),
  ),

  route(
    {
      method: 'post',
      paths: [IMPORT],
      summary: 'Begin an import, or learn how far it has come',
      roles,
      body: Manifest,
      result: ImportState,
    },
    async ({ coordinator, body }) => coordinator.run(beginImport, body),
  ),

  route(
    {
      method: 'post',
      paths: [`${IMPORT}/{id}/pages`],
      summary: "Store an archive's next page. Pages count from 0",
      roles,
      query: { number: count },
      body: ArchivePage,
      maxBodyBytes: PAGE_MAX_BYTES,
      result: ImportState,
    },
    async ({ coordinator, params, query, body }) => coordinator.run(importPage, params.id, query.number, body),
  ),

  route(
    {
      method: 'post',
      paths: [`${IMPORT}/{id}/finish`],
      summary: 'Finish an import, and let the plane work',
      roles,
      body: fields({ pages: count }),
      result: ImportState,
    },
    async ({ coordinator, params, body }) => coordinator.run(finishImport, params.id, body.pages),
  ),

  route(
    {
      method: 'delete',
      paths: [IMPORT],
      summary: 'Take back part of an unfinished import. Repeat it until it is done',
      roles,
      result: ImportUndone,
    },
    async ({ coordinator }) => coordinator.run(undoImport),
  ),
];
