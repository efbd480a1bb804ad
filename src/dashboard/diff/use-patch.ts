import { skipToken, useQuery } from '@tanstack/react-query';
import { closingNoteOf, filesOf } from '../../protocol/patch.ts';

export const parsePatch = (patch: string) => ({ files: filesOf(patch), note: closingNoteOf(patch) });

/** `key` names one state of the work, so what was read once never needs reading again. */
export const usePatch = (key: unknown[], read?: () => Promise<string>, keepsLastInView = false) =>
  useQuery({
    queryKey: ['patch', ...key],
    queryFn: read ? () => read().then(parsePatch) : skipToken,
    placeholderData: (last) => (keepsLastInView ? last : undefined),
  });
