// For what goes by a name, in any letter case, or by its id.
import { nearMiss, quoted } from '../protocol/fields.ts';
import { problem } from '../protocol/problem.ts';

interface Named {
  id: string;
  name: string;
}

export interface NamedKind {
  noun: string;
  /** The command that lists them. */
  listedBy: string;
  /** How many a plane can have. */
  most: number;
}

const folded = (name: string): string => name.trim().normalize().toLowerCase();

export const unknownName = (kind: NamedKind, typed: string, names: string[] = []) =>
  problem(
    'not_found',
    `No ${kind.noun} has the name or id ${quoted(typed)}.${names.length > 0 ? nearMiss(typed, names) : ''} See them with: ${kind.listedBy}`,
  );

export function findNamed<Entry extends Named>(kind: NamedKind, entries: Entry[], typed: string): Entry {
  const wanted = folded(typed);
  const found = entries.find(({ id }) => id === wanted) ?? entries.find(({ name }) => folded(name) === wanted);
  if (found) return found;
  const names = entries.map(({ name }) => name);
  throw unknownName(kind, typed, names);
}

/** Refuses an entry whose name another has, or that would be one too many. */
export function requireRoomFor(kind: NamedKind, entry: Named, entries: Named[]): void {
  const others = entries.filter(({ id }) => id !== entry.id);
  const namesake = others.find(({ name }) => folded(name) === folded(entry.name));
  if (namesake) {
    throw problem(
      'name_taken',
      `A ${kind.noun} is already named ${quoted(namesake.name)}. Change it, or use another name.`,
    );
  }
  if (others.length >= kind.most) {
    throw problem(
      'conflict',
      `A plane can have ${kind.most} ${kind.noun}s. Remove one first. See them with: ${kind.listedBy}`,
    );
  }
}
