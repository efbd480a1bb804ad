import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { isNotFound, NotFound } from './not-found.tsx';
import { Loaded } from './states.tsx';

interface Props<Item> {
  noun: string;
  /** The path of the list that it belongs to. */
  list: string;
  id: string;
  query: UseQueryResult<Item>;
  children: (item: Item) => ReactNode;
}

/** The page of one item. The feed names an item by its whole id, so a prefix or a name is swapped for that. */
export function ById<Item extends { id: string }>({ noun, list, id, query, children }: Props<Item>) {
  if (isNotFound(query.error)) {
    return <NotFound title={`This plane has no ${noun} ${id}`} href={list}>{`Show all ${noun}s`}</NotFound>;
  }
  return (
    <Loaded query={query}>
      {(item) => (item.id === id ? children(item) : <Redirect to={`${list}/${item.id}`} replace />)}
    </Loaded>
  );
}
