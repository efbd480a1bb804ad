import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { client } from './client.ts';
import { heardRunners } from './news.ts';

/** The fleet as it is now, by name. */
export function useRunners() {
  const { data, error, refetch } = useQuery({
    queryKey: ['runners'],
    queryFn: async () => ({ askedAt: performance.now(), runners: await client.runners.list() }),
  });
  const heard = heardRunners.use();
  const runners = useMemo(() => {
    if (!data) return undefined;
    const byName = new Map(data.runners.map((runner) => [runner.name, runner]));
    for (const [name, { item, at }] of heard) if (at >= data.askedAt) byName.set(name, item);
    return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
  }, [data, heard]);
  return { data: runners, error, refetch };
}
