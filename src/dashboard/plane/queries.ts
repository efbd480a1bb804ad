// Reads that several pages share. The first word of a key is the topic under which the feed has it read again.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Job } from '../../protocol/job.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { client } from './client.ts';

export const useSettings = () => useQuery({ queryKey: ['settings'], queryFn: client.settings.get });

export const useInbox = () => useQuery({ queryKey: ['inbox'], queryFn: client.inbox.get });

export const useStorage = () => useQuery({ queryKey: ['storage'], queryFn: client.reports.storage, staleTime: 60_000 });

export const useJob = (id: string) => useQuery({ queryKey: ['job', id], queryFn: () => client.jobs.get(id) });

/** Those that are open or landing, in a good order to land them. */
export const useOpenChanges = () =>
  useQuery({ queryKey: ['changes'], queryFn: () => client.changes.list({ limit: LIMITS.pageMax }) });

export const useWhy = ({ id, status, attachedBy }: Job, enabled = true) =>
  useQuery({ queryKey: ['why', id, status, attachedBy], queryFn: () => client.jobs.why(id), enabled });

/** A change of status is read at once, and progress in between now and then. */
export const useHistory = ({ id, status }: Job) =>
  useQuery({
    queryKey: ['history', id, status],
    queryFn: () => client.jobs.history(id),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
