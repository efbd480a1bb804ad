/** A job of a list, which others of the list can name in their `after`. */
export interface Link {
  name?: string;
  after?: string[];
}

export interface ChainFault {
  /** The job's place in the list, and the field at fault. */
  path: [number, 'name' | 'after'];
  message: string;
}

/** The first name that is used twice, or the first cycle. */
export function chainFault(links: readonly Link[]): ChainFault | undefined {
  const places = new Map<string, number>();
  for (const [place, { name }] of links.entries()) {
    if (name === undefined) continue;
    if (places.has(name))
      return { path: [place, 'name'], message: `is "${name}", which an earlier job of the list has too.` };
    places.set(name, place);
  }

  const cleared = new Set<number>();
  const trail = new Set<number>();
  function cycleFrom(place: number): ChainFault | undefined {
    if (cleared.has(place)) return undefined;
    if (trail.has(place)) {
      const cycle = [...[...trail].slice([...trail].indexOf(place)), place].map((member) => links[member]?.name);
      return { path: [place, 'after'], message: `makes a cycle, so none of these could start: ${cycle.join(' → ')}.` };
    }
    trail.add(place);
    for (const name of links[place]?.after ?? []) {
      const next = places.get(name);
      const fault = next === undefined ? undefined : cycleFrom(next);
      if (fault) return fault;
    }
    trail.delete(place);
    cleared.add(place);
    return undefined;
  }
  for (const place of places.values()) {
    const fault = cycleFrom(place);
    if (fault) return fault;
  }
  return undefined;
}
