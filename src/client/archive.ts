import type { ArchivePage, ImportState, ImportUndone, Manifest, Moment, NumberedRows } from '../protocol/archive.ts';
import { segment, type Transport } from './transport.ts';

const EXPORT = '/api/export';
const IMPORT = '/api/import';

/** A reading of a plane as it was when the reading began. */
export interface PlaneExport extends Pick<Moment, 'manifest' | 'isExact'> {
  pages: AsyncIterable<ArchivePage>;
}

export function archiveAt(transport: Transport) {
  /** A row that was live at the moment is given as it was then, not as a later page shows it. */
  async function* pagesOf({ manifest, tables }: Moment): AsyncGenerator<ArchivePage> {
    for (const { name, rowCount } of manifest.tables) {
      const { live, lastId } = tables[name] as Moment['tables'][string];
      yield { table: name, rows: live.rows };
      const given = new Set(live.ids);
      for (let after = given.size < rowCount ? 0 : lastId; after < lastId; ) {
        const { ids, rows } = await transport.json<NumberedRows>('GET', `${EXPORT}/${segment(name)}`, {
          query: { after, through: lastId },
          expect: 'ids',
        });
        yield { table: name, rows: rows.filter((_, place) => !given.has(ids[place] as number)) };
        after = ids.at(-1) ?? lastId;
      }
    }
  }

  const step = (path: string, body: unknown, query?: { number: number }) =>
    transport.json<ImportState>('POST', path, { body, query, repeatable: true, expect: 'pages' });

  return {
    /** Its pages can be of any size. `importPage` takes those of up to 500 rows and about 400 KB. */
    async export(): Promise<PlaneExport> {
      const moment = await transport.json<Moment>('GET', EXPORT, { expect: 'manifest' });
      return { manifest: moment.manifest, isExact: moment.isExact, pages: pagesOf(moment) };
    },

    /** For an import that has begun before, tells which page comes next. */
    beginImport: (manifest: Manifest) => step(IMPORT, manifest),

    importPage: (id: string, number: number, page: ArchivePage) =>
      step(`${IMPORT}/${segment(id)}/pages`, page, { number }),

    finishImport: (id: string, pages: number) => step(`${IMPORT}/${segment(id)}/finish`, { pages }),

    /** Takes back an import that has not finished. */
    async undoImport(): Promise<void> {
      for (let done = false; !done; ) ({ done } = await transport.json<ImportUndone>('DELETE', IMPORT, {}));
    },
  };
}
