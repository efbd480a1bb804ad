import type { StoredTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
/** Setup comes last, so that an import that is undone has seldom reached it. */
export function archivedTables(features: readonly Feature[]): StoredTable[] {
  const { history = [], setup = [] } = Object.groupBy(
    features.flatMap(({ tables = [] }) => tables),
    ({ kind }) => kind,
  );
  return [...history, ...setup];
}

export const columnList = (columns: string[]): string => columns.map((column) => `"${column}"`).join(', ');
