// A job that runs out of disk halfway may lose its work, so the room for its files is checked before they are written.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sizeText } from '../../../protocol/file-rules.ts';
import { freeBytes } from '../../files.ts';
import { Refusal } from '../../refusal.ts';
import type { Stock } from '../prepared/stock.ts';
import type { Checkout } from './checkout.ts';
import { cleanUp } from './clean-up.ts';
import { allRecords } from './records.ts';

/** For the job's own work, its commit and its log. */
const MARGIN_BYTES = 50 * 2 ** 20;

export interface Disk {
  home: string;
  stock: Stock;
}

/** Where room is short, it gives up what is prepared, and then the idle worktrees whose work is all on a branch. */
export async function requireRoom({ record, git }: Checkout, bytes: number, what: string, disk: Disk): Promise<void> {
  const hasRoom = () => freeBytes(record.path) >= bytes + MARGIN_BYTES;
  if (hasRoom()) return;
  await disk.stock.clear();
  for (const other of allRecords(disk.home).sort((a, b) => a.usedAt.localeCompare(b.usedAt))) {
    if (!hasRoom()) await cleanUp(other, git.host);
  }
  if (hasRoom()) return;
  throw new Refusal(
    'setup',
    `The disk that holds ${disk.home} has ${sizeText(freeBytes(record.path))} free, and the worktree needs ${sizeText(bytes + MARGIN_BYTES)} for ${what}. Free some space, or move BIFROST_HOME, then retry the job.`,
  );
}

/** Gives an empty worktree the files of a commit. */
export async function checkOutFiles(checkout: Checkout, commit: string, disk: Disk, signal: AbortSignal) {
  const { git, record } = checkout;
  // The size stays unknown in a sparse checkout, which gets only some files, and in a partial clone, which lacks some.
  const isSparse = existsSync(join(record.gitDir, 'info', 'sparse-checkout'));
  const listed = isSparse ? undefined : await git.ask(['ls-tree', '-r', '--long', commit], { signal });
  const sizes = [...(listed ?? '').matchAll(/^\d+ blob \w+ +(\d+)\t/gm)];
  const bytes = sizes.reduce((sum, [, size]) => sum + Number(size), 0);
  await requireRoom(checkout, bytes, 'its files', disk);
  await git.run(['read-tree', '--reset', '-u', commit], { signal });
}
