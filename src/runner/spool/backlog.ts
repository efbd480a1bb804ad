import { LIMITS } from '../../protocol/limits.ts';
import type { Chunk } from '../../protocol/output.ts';

/** A chunk with its size as JSON. */
export interface Entry {
  chunk: Chunk;
  bytes: number;
}

const totalBytes = (entries: Entry[]): number => entries.reduce((sum, { bytes }) => sum + bytes, 0);

/**
 * The output of a lease that the plane has not acknowledged. The plane keeps only the head and the tail of a long
 * log, so a backlog that outgrows them drops its middle, and memory stays bounded however much a job prints.
 */
export class Backlog {
  private readonly head: Entry[] = [];
  private readonly tail: Entry[] = [];
  /** Of all output so far, acknowledged or not. */
  private addedBytes = 0;
  private headBytes = 0;
  private tailBytes = 0;

  constructor(private readonly halfBytes: number = LIMITS.logHalfBytes) {}

  get bytes(): number {
    return this.headBytes + this.tailBytes;
  }

  get length(): number {
    return this.head.length + this.tail.length;
  }

  add(entry: Entry): void {
    if (this.addedBytes < this.halfBytes) {
      this.head.push(entry);
      this.headBytes += entry.bytes;
    } else {
      this.tail.push(entry);
      this.tailBytes += entry.bytes;
    }
    this.addedBytes += entry.bytes;
    // Cutting in batches keeps the cost of a chunk constant.
    if (this.tailBytes > this.halfBytes * 1.25) this.cutTail();
  }

  /** The oldest entries that fit into `maxBytes`. */
  oldest(maxBytes: number): Entry[] {
    const block: Entry[] = [];
    let room = maxBytes;
    for (const entries of [this.head, this.tail]) {
      for (const entry of entries) {
        room -= entry.bytes;
        if (room < 0) return block;
        block.push(entry);
      }
    }
    return block;
  }

  acknowledge(stored: number): void {
    const removeStored = (entries: Entry[]) => {
      const firstKept = entries.findIndex(({ chunk }) => chunk.seq > stored);
      return totalBytes(entries.splice(0, firstKept === -1 ? entries.length : firstKept));
    };
    this.headBytes -= removeStored(this.head);
    this.tailBytes -= removeStored(this.tail);
  }

  private cutTail(): void {
    let dropped = 0;
    for (const { bytes } of this.tail) {
      if (this.tailBytes - bytes < this.halfBytes) break;
      this.tailBytes -= bytes;
      dropped++;
    }
    this.tail.splice(0, dropped);
  }
}
