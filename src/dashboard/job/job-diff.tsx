import { useQuery } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import type { FileDiff } from '../../protocol/patch.ts';
import { counted } from '../../protocol/text.ts';
import type { Diffstat } from '../../protocol/work.ts';
import { FileView } from '../diff/file-view.tsx';
import { LineCounts } from '../diff/line-counts.tsx';
import { parsePatch, usePatch } from '../diff/use-patch.ts';
import { client } from '../plane/client.ts';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { Loaded } from '../ui/states.tsx';

/** Each look makes the runner read the job's files. */
const LOOK_MS = 10_000;

function File({ file }: { file: FileDiff }) {
  const [isOpen, setIsOpen] = useState(true);
  return <FileView file={file} isOpen={isOpen} onToggle={() => setIsOpen(!isOpen)} />;
}

export function JobDiff({ job: { id, commit }, diffstat }: { job: Job; diffstat: Diffstat }) {
  const patch = usePatch([id, commit], () => client.jobs.diff(id));
  return (
    <Card title={`Changes in ${counted(diffstat.files, 'file')}`} aside={<LineCounts {...diffstat} />} flush>
      <Loaded query={patch}>{({ files }) => files.map((file, place) => <File key={place} file={file} />)}</Loaded>
    </Card>
  );
}

/** For a job that has begun and not ended. A folder that is no git repository has nothing to show. */
export function ChangesSoFar({ job: { id, status, question, payload } }: { job: Job }) {
  const isWorking = status === 'running' && !question;
  const { data, error, refetch, isFetching } = useQuery({
    queryKey: ['look', id, isWorking],
    queryFn: () => client.jobs.diff(id).then(parsePatch),
    placeholderData: (last) => last,
    refetchInterval: isWorking && LOOK_MS,
    gcTime: 0,
  });
  const files = data?.files ?? [];
  if (files.length === 0 && !payload.worktree && !payload.repo) return null;
  const total = (part: 'insertions' | 'deletions') => files.reduce((sum, file) => sum + file[part], 0);
  const remark = error?.message ?? data?.note ?? (files.length === 0 && (data ? 'None yet.' : 'Asking its runner…'));
  const aside = (
    <>
      {files.length > 0 && <LineCounts insertions={total('insertions')} deletions={total('deletions')} />}
      <Button look="quiet" icon={RotateCw} aria-label="Look again" aria-busy={isFetching} onClick={() => refetch()} />
    </>
  );
  return (
    <Card title="Changes so far" aside={aside} flush>
      {remark && <p className="card-body muted">{remark}</p>}
      {files.map((file) => (
        <File key={file.path} file={file} />
      ))}
    </Card>
  );
}
