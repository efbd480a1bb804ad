import './files.css';
import { Download } from 'lucide-react';
import { useState } from 'react';
import { sizeText } from '../../protocol/file-rules.ts';
import type { StoredFile } from '../../protocol/files.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Card } from '../ui/card.tsx';
import { Preview, pictureType } from './preview.tsx';

const OPEN_AT_FIRST = 3;
const SAVING_MS = 60_000;

async function save(jobId: string, file: StoredFile): Promise<void> {
  // With any other type, the address could be opened as a page of this origin.
  const blob = new Blob([await client.files.download(jobId, file)], { type: 'application/octet-stream' });
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: file.name.split('/').at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

function JobFile({ jobId, file, isEarly }: { jobId: string; file: StoredFile; isEarly: boolean }) {
  const [isOpen, setIsOpen] = useState(isEarly && (pictureType(file.name) !== undefined || /\.md$/i.test(file.name)));
  return (
    <div className="job-file">
      <details open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
        <summary>
          <span className="mono">{file.name}</span> {sizeText(file.bytes)}
        </summary>
        {isOpen && <Preview jobId={jobId} file={file} />}
      </details>
      <ActionButton icon={Download} aria-label={`Download ${file.name}`} action={() => save(jobId, file)} />
    </div>
  );
}

export function JobFiles({ title, jobId, files = [] }: { title: string; jobId: string; files?: StoredFile[] }) {
  if (files.length === 0) return null;
  return (
    <Card title={title}>
      {files.map((file, place) => (
        <JobFile key={file.name} jobId={jobId} file={file} isEarly={place < OPEN_AT_FIRST} />
      ))}
    </Card>
  );
}
