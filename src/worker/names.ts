// Schedules and notification targets go by a name, in any letter case, or by their id.
import { nearMiss, quoted } from '../protocol/fields.ts';
import { problem } from '../protocol/problem.ts';

interface Named {
  id: string;
  name: string;
}

const LISTED_BY = { schedule: 'bifrost schedule list', target: 'bifrost notify list' };
type Kind = keyof typeof LISTED_BY;

const folded = (name: string): string => name.trim().normalize().toLowerCase();

export const unknownName = (kind: Kind, typed: string, names: string[] = []) =>
  problem(
    'not_found',
    `No ${kind} has the name or id ${quoted(typed)}.${names.length > 0 ? nearMiss(typed, names) : ''} See them with: ${LISTED_BY[kind]}`,
  );

export function findNamed<Entry extends Named>(kind: Kind, entries: Entry[], typed: string): Entry {
  const wanted = folded(typed);
  const found = entries.find(({ id }) => id === wanted) ?? entries.find(({ name }) => folded(name) === wanted);
  if (found) return found;
  const names = entries.map(({ name }) => name);
  throw unknownName(kind, typed, names);
}

/** Refuses an entry whose name another has, or that would be one too many. */
export function requireRoomFor(kind: Kind, entry: Named, entries: Named[], most: number): void {
  const others = entries.filter(({ id }) => id !== entry.id);
  const namesake = others.find(({ name }) => folded(name) === folded(entry.name));
  if (namesake) {
    throw problem('name_taken', `A ${kind} is already named ${quoted(namesake.name)}. Change it, or use another name.`);
  }
  if (others.length >= most) {
    throw problem('conflict', `A plane can have ${most} ${kind}s. Remove one first. See them with: ${LISTED_BY[kind]}`);
  }
}
