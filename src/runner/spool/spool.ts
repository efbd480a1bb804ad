// A runner's folder, HOME/runners/NAME. A lease's files are in `open` until the plane wants nothing more of it, and
// then in `logs` until they are old. Either place marks the lease as one that must not be started again.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Lease } from '../../protocol/exchange.ts';
import { errorMessage } from '../errors.ts';
import { readOptionalText } from '../files.ts';
import { pruneFolder } from '../prune.ts';
import { LeaseFiles } from './lease-files.ts';

const KEEP_LOGS_MS = 14 * 24 * 3600 * 1000;
const PROBE_BYTES = 64_000;

/** Names a lease, in maps and on disk. */
export const leaseKey = ({ jobId, lease }: Lease): string => `${encodeURIComponent(jobId)}.${lease}`;

export const runnerFolder = (home: string, name: string): string => join(home, 'runners', encodeURIComponent(name));

export class Spool {
  /** Tells this runner from another of the same name. */
  readonly id: string;
  /** Why the disk takes no writes, with the fix. */
  fault?: string;
  private readonly open: string;
  private readonly logs: string;

  constructor(readonly folder: string) {
    this.open = join(folder, 'open');
    this.logs = join(folder, 'logs');
    this.makeFolders();
    const idFile = join(folder, 'spool-id');
    const knownId = readOptionalText(idFile)?.trim();
    this.id = knownId || randomUUID();
    if (!knownId) writeFileAtomic.sync(idFile, this.id);
  }

  files(lease: Lease): LeaseFiles {
    return new LeaseFiles(join(this.open, leaseKey(lease)));
  }

  hasClosed(lease: Lease): boolean {
    return existsSync(join(this.logs, leaseKey(lease)));
  }

  openLeases(): Lease[] {
    return readdirSync(this.open).flatMap((name) => {
      const [, jobId, lease] = /^(.+)\.(\d+)$/.exec(name) ?? [];
      return jobId ? [{ jobId: decodeURIComponent(jobId), lease: Number(lease) }] : [];
    });
  }

  /** False if the lease is on disk neither as open nor as closed. */
  close(lease: Lease): boolean {
    const { folder } = this.files(lease);
    try {
      if (this.hasClosed(lease)) rmSync(folder, { recursive: true, force: true });
      else renameSync(folder, join(this.logs, leaseKey(lease)));
      return true;
    } catch {
      // A lease that stays open is told of again at the next start, which is harmless.
      return false;
    }
  }

  fail(error: unknown): void {
    this.fault ??= `The runner cannot write to ${this.folder} (${errorMessage(error)}). Free some disk space or make the folder writable, and it carries on by itself.`;
  }

  /** Clears the fault if the disk takes writes again. */
  probe(): void {
    const file = join(this.open, 'probe');
    try {
      this.makeFolders();
      writeFileSync(file, Buffer.alloc(PROBE_BYTES));
      rmSync(file);
      this.fault = undefined;
    } catch (error) {
      this.fail(error);
    }
  }

  pruneLogs(now: number): Promise<void> {
    return pruneFolder(this.logs, now - KEEP_LOGS_MS);
  }

  private makeFolders(): void {
    for (const folder of [this.open, this.logs]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
}
