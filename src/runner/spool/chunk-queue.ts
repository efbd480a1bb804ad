import type { Chunk } from '../../protocol/output.ts';

/**
 * Chunks in order, as JSON in one buffer that is used again and again. Kept as strings, a flood of output would
 * outlive the young heap and pile up as garbage many times the size of the queue.
 */
export class ChunkQueue {
  bytes = 0;
  private buffer = Buffer.alloc(0);
  private readonly entries: { seq: number; bytes: number }[] = [];

  /** Returns the size of the chunk, with the comma that follows it in a list. */
  push(seq: number, json: string): number {
    const bytes = Buffer.byteLength(json) + 1;
    if (this.bytes + bytes > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * (this.bytes + bytes));
    this.buffer.write(json, this.bytes);
    this.buffer.write(',', this.bytes + bytes - 1);
    this.bytes += bytes;
    this.entries.push({ seq, bytes });
    return bytes;
  }

  /** The oldest chunks that fit into `maxBytes`. */
  oldest(maxBytes: number): { chunks: Chunk[]; bytes: number } {
    const { bytes } = this.leading((_, bytesSoFar) => bytesSoFar <= maxBytes);
    return { chunks: bytes === 0 ? [] : JSON.parse(`[${this.buffer.toString('utf8', 0, bytes - 1)}]`), bytes };
  }

  dropThrough(lastSeq: number): void {
    this.drop(this.leading((seq) => seq <= lastSeq));
  }

  /** Drops the oldest chunks, but keeps at least `minBytes`. */
  dropDownTo(minBytes: number): void {
    this.drop(this.leading((_, bytesSoFar) => this.bytes - bytesSoFar >= minBytes));
  }

  private leading(takes: (seq: number, bytesSoFar: number) => boolean): { count: number; bytes: number } {
    const taken = { count: 0, bytes: 0 };
    for (const { seq, bytes } of this.entries) {
      if (!takes(seq, taken.bytes + bytes)) break;
      taken.count++;
      taken.bytes += bytes;
    }
    return taken;
  }

  private drop({ count, bytes }: { count: number; bytes: number }): void {
    this.entries.splice(0, count);
    this.buffer.copyWithin(0, bytes, this.bytes);
    this.bytes -= bytes;
  }
}
