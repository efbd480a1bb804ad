// The archive as a file of JSON lines: the manifest, the pages, and a seal that proves that none is missing or changed.
import { createHash } from 'node:crypto';
import type { PlaneExport } from '../../client/archive.ts';
import {
  ARCHIVE_FORMAT,
  ARCHIVE_VERSION,
  type ArchivePage,
  Manifest,
  PAGE_BYTES,
  PAGE_ROWS,
  type Row,
} from '../../protocol/archive.ts';
import { inBatches } from '../../protocol/batches.ts';
import { jsonBytes } from '../../protocol/text.ts';
import { UsageError } from '../exit.ts';
import { jsonText } from '../output/terminal.ts';
import type { ArchiveSource } from './source.ts';

const OPENING = `{"format":"${ARCHIVE_FORMAT}"`;
const SEAL_OPENING = '{"sha256":';
const GZIP_OPENING = '1f8b';

const sealOf = (sha256: string) => JSON.stringify({ sha256 });

/** No row counts for less than its share of a page, so one budget limits both rows and bytes. */
const shareOfPage = (row: Row) => Math.max(jsonBytes(row), PAGE_BYTES / PAGE_ROWS);

/** The file's lines. They hold nothing that a terminal would obey, since `-` may send them to one. */
export async function* archiveLines({ manifest, pages }: PlaneExport, onPage: (page: ArchivePage) => void) {
  const hash = createHash('sha256');
  const line = (value: unknown) => {
    const text = jsonText(value);
    hash.update(text);
    return `${text}\n`;
  };
  yield line(manifest);
  for await (const page of pages) {
    for (const rows of inBatches(page.rows, PAGE_BYTES, shareOfPage)) yield line({ table: page.table, rows });
    onPage(page);
  }
  yield `${sealOf(hash.digest('hex'))}\n`;
}

async function* linesOf(source: ArchiveSource): AsyncGenerator<string> {
  // Trimming also takes a byte order mark away.
  for await (const line of source.lines()) if (line.trim()) yield line.trim();
}

/** Judged by its first bytes, since a file of another kind may be one endless line. */
async function requireOpening(source: ArchiveSource): Promise<void> {
  const head = await source.head();
  if (String(head).trimStart().startsWith(OPENING)) return;
  if (head.toString('hex').startsWith(GZIP_OPENING)) {
    throw new UsageError(`${source.name} is compressed. Unpack it with gunzip, and import what that gives.`);
  }
  if (head.includes(0) && String(head).replaceAll('\0', '').includes(OPENING)) {
    throw new UsageError(`${source.name} was saved as UTF-16. Export again with a file's name in place of "- >".`);
  }
  if (head.includes(OPENING)) {
    throw new UsageError(`${source.name} has other text before the archive. Delete all that comes before ${OPENING}`);
  }
  const what = head.length === 0 ? 'is empty' : 'is not a Bifrost archive';
  throw new UsageError(`${source.name} ${what}. Nothing was changed. Make one with: bifrost export FILE`);
}

function requireKnownVersion(name: string, firstLine: string): void {
  const version = Number(/"version":(\d+)/.exec(firstLine)?.[1]);
  if (!(version > ARCHIVE_VERSION)) return;
  throw new UsageError(
    `${name} is an archive of version ${version}, and this Bifrost reads version ${ARCHIVE_VERSION}. Upgrade Bifrost.`,
  );
}

/** Reads the whole file, and gives its manifest only if it is sound. */
export async function checkArchive(source: ArchiveSource): Promise<Manifest> {
  await requireOpening(source);
  const hash = createHash('sha256');
  let first: string | undefined;
  let last = '';
  for await (const line of linesOf(source)) {
    if (first === undefined) requireKnownVersion(source.name, line);
    first ??= line;
    hash.update(last);
    last = line;
  }
  if (last === sealOf(hash.digest('hex'))) return Manifest.parse(JSON.parse(first ?? ''));
  const fault =
    last.startsWith(SEAL_OPENING) && last.endsWith('}')
      ? 'is damaged: its content does not match its checksum'
      : 'is cut short: it does not end with its checksum';
  throw new UsageError(`${source.name} ${fault}. Nothing was changed. Copy or export it again.`);
}

/** The pages of a file that has been checked. */
export async function* archivePages(source: ArchiveSource): AsyncGenerator<ArchivePage> {
  for await (const line of linesOf(source)) {
    if (!line.startsWith(OPENING) && !line.startsWith(SEAL_OPENING)) yield JSON.parse(line);
  }
}
