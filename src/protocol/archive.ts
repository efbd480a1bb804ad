// An archive is a plane's tables as plain rows: a manifest, then pages. A file holds one of these a line.
import { z } from 'zod';

export const ARCHIVE_FORMAT = 'bifrost-archive';
export const ARCHIVE_VERSION = 1;

/** A page ends with the row that reaches either. That keeps a request within the free plan's CPU time. */
export const PAGE_ROWS = 500;
export const PAGE_BYTES = 400_000;
/** A page as JSON, with D1's largest row at its end. */
export const PAGE_MAX_BYTES = 8_000_000;

/** A row's values as SQLite has them, in the order of its table's `columns`. */
export const Row = z.array(z.union([z.string(), z.number(), z.null()]));
export type Row = z.infer<typeof Row>;

const ArchivedTable = z.object({ name: z.string(), columns: z.array(z.string()).min(1), rowCount: z.int() });

export const Manifest = z.object({
  format: z.literal(ARCHIVE_FORMAT),
  version: z.literal(ARCHIVE_VERSION),
  id: z.string().regex(/^[0-9a-f]{16}$/),
  /** The version of Bifrost that made it. */
  release: z.string(),
  createdAt: z.iso.datetime(),
  tables: z.array(ArchivedTable),
});
export type Manifest = z.infer<typeof Manifest>;

export const ArchivePage = z.object({ table: z.string(), rows: z.array(Row).max(PAGE_ROWS) });
export type ArchivePage = z.infer<typeof ArchivePage>;

/** Rows, and the id of each, after which a reader can go on. */
export const NumberedRows = z.object({ ids: z.array(z.int()), rows: z.array(Row) });
export type NumberedRows = z.infer<typeof NumberedRows>;

/** A plane at one instant: the rows that may still change, and how far those that cannot had come. */
export const Moment = z.object({
  manifest: Manifest,
  tables: z.record(z.string(), z.object({ lastId: z.int(), live: NumberedRows })),
  /** False if there was too much unfinished work to read at once. The rest is then read as it is later. */
  isExact: z.boolean(),
});
export type Moment = z.infer<typeof Moment>;

export const ImportState = z.object({
  id: z.string(),
  /** How many pages are stored, and so the number of the next. */
  pages: z.int(),
  finished: z.boolean(),
});
export type ImportState = z.infer<typeof ImportState>;

export const ImportUndone = z.object({ /** False while there is more to take out. */ done: z.boolean() });
export type ImportUndone = z.infer<typeof ImportUndone>;
