/** Splits items, in order, into batches of at most `maxSize`. An item that is larger than that goes alone. */
export function inBatches<Item>(items: readonly Item[], maxSize: number, sizeOf: (item: Item) => number): Item[][] {
  const batches: Item[][] = [];
  let batch: Item[] | undefined;
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (!batch || size > room) {
      batch = [];
      batches.push(batch);
      room = maxSize;
    }
    batch.push(item);
    room -= size;
  }
  return batches;
}
