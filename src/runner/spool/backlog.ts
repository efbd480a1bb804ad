import { LIMITS } from '../../protocol/limits.ts';
import type { Chunk } from '../../protocol/output.ts';
import { ChunkQueue } from './chunk-queue.ts';

/**
 * The output of a lease that the plane has not acknowledged. The plane keeps only the head and the tail of a long
 * log, so a backlog that outgrows them drops its middle, and memory stays bounded however much a job prints.
 */
export class Backlog {
  private readonly head = new ChunkQueue();
  private readonly tail = new ChunkQueue();
  /** Of all output so far, acknowledged or not. */
  private addedBytes = 0;

  constructor(private readonly halfBytes: number = LIMITS.logHalfBytes) {}

  get bytes(): number {
    return this.head.bytes + this.tail.bytes;
  }

  /** The log has outgrown what the plane keeps, and its head has been delivered. */
  get isOverflowing(): boolean {
    return this.addedBytes > 2 * this.halfBytes && this.head.bytes === 0;
  }

  add(seq: number, json: string): void {
    this.addedBytes += (this.addedBytes < this.halfBytes ? this.head : this.tail).push(seq, json);
    // Cutting in batches keeps the cost of a chunk constant.
    if (this.tail.bytes > this.halfBytes * 1.5) this.tail.dropDownTo(this.halfBytes);
  }

  /** The oldest chunks that fit into `maxBytes`. */
  oldest(maxBytes: number): { chunks: Chunk[]; bytes: number } {
    const first = this.head.oldest(maxBytes);
    if (first.bytes < this.head.bytes) return first;
    const rest = this.tail.oldest(maxBytes - first.bytes);
    return { chunks: [...first.chunks, ...rest.chunks], bytes: first.bytes + rest.bytes };
  }

  acknowledge(stored: number): void {
    this.head.dropThrough(stored);
    this.tail.dropThrough(stored);
  }
}
