// A crowd that replays long logs queues here, so that its pages neither fill the isolate's memory nor stand between
// other requests and D1.

const READS_AT_ONCE = 2;
const POLL_MS = 50;
const PAUSE_MS = 5;
/** A request that is cut off runs no `finally`, so a place is not kept for longer. */
const LONGEST_READ_MS = 5000;

const reads = new Set<{ startedAt: number }>();

const readsUnderWay = (): number => {
  for (const read of reads) if (read.startedAt < Date.now() - LONGEST_READ_MS) reads.delete(read);
  return reads.size;
};

export async function paced<Value>(work: () => Promise<Value>): Promise<Value> {
  // It polls, because the runtime ends a request that only waits for another request's promise.
  while (readsUnderWay() >= READS_AT_ONCE) await scheduler.wait(POLL_MS * (1 + Math.random()));
  const read = { startedAt: Date.now() };
  reads.add(read);
  try {
    // On one machine, new requests are let in only while nothing else is ready.
    await scheduler.wait(PAUSE_MS);
    return await work();
  } finally {
    reads.delete(read);
  }
}
