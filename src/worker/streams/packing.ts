// A large block is stored deflated. It is base64 then, since D1 carries a blob as a JSON array of numbers.
import type { Chunk } from '../../protocol/output.ts';
import { insertRows } from '../db/bulk.ts';
import { perCycle } from '../engine/cycle.ts';
import { type BlockRow, blocks } from '../jobs/schema.ts';

type PlainBlock = Omit<BlockRow, 'packed'>;

/** Below this there is little to gain. */
const MIN_PACKED_BYTES = 2000;

/** What a Worker of release 1.0.0 shows in the block's place. */
const STAND_IN = 'A later release has stored this part of the log. Upgrade the plane to read it.';

const through = (content: string | Uint8Array, transform: TransformStream) =>
  new Response(new Blob([content]).stream().pipeThrough(transform));

async function pack(block: PlainBlock): Promise<BlockRow> {
  const plain = { ...block, packed: null };
  if (block.bytes < MIN_PACKED_BYTES) return plain;
  const packed = (await through(JSON.stringify(block.chunks), new CompressionStream('deflate')).bytes()).toBase64();
  const chunks: Chunk[] = [{ seq: block.lastSeq, type: 'note', text: STAND_IN }];
  return packed.length < block.bytes ? { ...block, chunks, packed } : plain;
}

export async function unpack({ lease, chunks, packed }: Pick<BlockRow, 'lease' | 'chunks' | 'packed'>) {
  if (packed === null) return { lease, chunks };
  return {
    lease,
    chunks: await through(Uint8Array.fromBase64(packed), new DecompressionStream('deflate')).json<Chunk[]>(),
  };
}

/** The blocks that a cycle stores. */
export const newBlocksOf = perCycle(({ db }) => {
  const rows: PlainBlock[] = [];
  return { rows, writes: async () => insertRows(db, blocks, await Promise.all(rows.map(pack))) };
});
