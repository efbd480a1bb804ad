import { useQuery } from '@tanstack/react-query';
import { closingNoteOf, filesOf } from '../../protocol/patch.ts';

/** `key` names the commit, so that what was read once never needs reading again. */
export const usePatch = (key: unknown[], read: () => Promise<string>) =>
  useQuery({
    queryKey: ['patch', ...key],
    queryFn: () => read().then((patch) => ({ files: filesOf(patch), note: closingNoteOf(patch) })),
  });
