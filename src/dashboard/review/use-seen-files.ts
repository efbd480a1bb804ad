import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Change } from '../../protocol/change.ts';
import type { FileDiff } from '../../protocol/patch.ts';
import { client } from '../plane/client.ts';
import { toast } from '../ui/toasts.tsx';

/** A mark shows at once, and is kept on the plane. It lapses when the file changes. */
export function useSeenFiles({ id, commit, seenFiles }: Change, files: FileDiff[]) {
  const [marks, setMarks] = useState<Record<string, string>>({});
  const versions = new Map(files.map(({ path, version }) => [path, version || commit]));
  const seen = { ...seenFiles, ...marks };
  const { mutate } = useMutation({
    scope: { id: `seen ${id}` },
    mutationFn: (mark: Record<string, string>) => client.changes.markSeen(id, { files: mark }),
    onError: (error) => {
      setMarks({});
      toast(error.message, 'bad');
    },
  });
  return {
    isSeen: ({ path }: FileDiff) => seen[path] === versions.get(path),
    markSeen({ path }: FileDiff, isSeen: boolean) {
      const mark = { [path]: (isSeen && versions.get(path)) || '' };
      setMarks({ ...marks, ...mark });
      mutate(mark);
    },
  };
}
