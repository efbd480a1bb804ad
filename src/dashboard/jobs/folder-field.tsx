import { useQuery } from '@tanstack/react-query';
import type { Job } from '../../protocol/job.ts';
import { client } from '../plane/client.ts';
import { useRunners } from '../plane/use-runners.ts';
import { TextField } from '../ui/field.tsx';

const RECENT_JOBS = 20;

/** A folder within a project means nothing without that project. */
const placeOf = ({ payload: { cwd, repo, project } }: Job) => (project ? [] : (cwd ?? repo ?? []));

/** A path is hard to type on a phone, so it offers the places of the latest jobs, and then the runners' roots. */
export function FolderField(props: { name: string; placeholder: string }) {
  const { data: recent } = useQuery({
    queryKey: ['recent jobs'],
    queryFn: () => client.jobs.page({ limit: RECENT_JOBS }),
    gcTime: 0,
  });
  const roots = useRunners().data?.flatMap((runner) => runner.roots ?? []) ?? [];
  const places = [...(recent?.jobs.flatMap(placeOf) ?? []), ...roots.map(({ path }) => path)];
  return <TextField {...props} label="Folder" suggestions={places} />;
}
