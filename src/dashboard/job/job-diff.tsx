import { useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import type { FileDiff } from '../../protocol/patch.ts';
import { counted } from '../../protocol/text.ts';
import type { Diffstat } from '../../protocol/work.ts';
import { FileView } from '../diff/file-view.tsx';
import { LineCounts } from '../diff/line-counts.tsx';
import { usePatch } from '../diff/use-patch.ts';
import { client } from '../plane/client.ts';
import { Card } from '../ui/card.tsx';
import { Loaded } from '../ui/states.tsx';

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
