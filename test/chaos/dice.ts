import { createHash } from 'node:crypto';

/** Seeded chance. Each purpose has its own sequence, so one that draws more often does not shift the others. */
export function createDice(seed: number, purpose: string) {
  let draws = 0;
  const fraction = () => createHash('sha256').update(`${seed}/${purpose}/${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (min: number, max: number) => min + Math.floor(fraction() * (max - min + 1));
  return {
    between,
    chance: (probability: number) => fraction() < probability,
    pick: <Item>(items: Item[]): Item => items[between(0, items.length - 1)],
    shuffle: <Item>(items: Item[]): Item[] =>
      items
        .map((item) => ({ item, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}

export type Dice = ReturnType<typeof createDice>;
