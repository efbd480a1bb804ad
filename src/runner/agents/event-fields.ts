// The CLIs change their events from release to release. A field that is missing or odd reads as empty.
import { z } from 'zod';
import { isPlainObject } from '../../protocol/fields.ts';

export function parseObject(line: string): Record<string, unknown> | undefined {
  if (!line.startsWith('{')) return undefined;
  try {
    const event: unknown = JSON.parse(line);
    return isPlainObject(event) ? event : undefined;
  } catch {
    return undefined;
  }
}

export const words = z.string().catch('');

export const count = z.number().nonnegative().transform(Math.round).catch(0);

export const fieldsOf = z.record(z.string(), z.unknown()).catch({});

export const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).catch([]);
