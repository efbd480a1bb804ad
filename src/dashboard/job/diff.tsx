import './diff.css';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import { counted } from '../../protocol/text.ts';
import type { Diffstat } from '../../protocol/work.ts';
import { client } from '../plane/client.ts';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { Loaded } from '../ui/states.tsx';
import { type FileDiff, filesOf } from './patch.ts';

/** A longer diff starts with its files folded, and a longer file is shown this many lines at a time. */
const SHOWN_LINES = 1000;

const TONES: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'plain' };

const Counts = ({ insertions, deletions }: Omit<Diffstat, 'files'>) => (
  <span className="mono diff-counts">
    <span className="toned" data-tone="good">
      +{insertions}
    </span>{' '}
    <span className="toned" data-tone="bad">
      −{deletions}
    </span>
  </span>
);

function File({ name, lines, startsOpen }: FileDiff & { startsOpen: boolean }) {
  const [isOpen, setIsOpen] = useState(startsOpen);
  const [shown, setShown] = useState(SHOWN_LINES);
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <details className="diff-file" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <code>{name}</code> <Counts insertions={count('+')} deletions={count('-')} />
      </summary>
      {isOpen && (
        <pre>
          {lines.slice(0, shown).map((line, place) => (
            <span key={place} data-tone={TONES[line.charAt(0)]}>
              {line}
            </span>
          ))}
        </pre>
      )}
      {lines.length > shown && (
        <Button onClick={() => setShown(shown + SHOWN_LINES)}>Show more of the {counted(lines.length, 'line')}</Button>
      )}
    </details>
  );
}

export function Diff({ job: { id, commit, status }, diffstat }: { job: Job; diffstat: Diffstat }) {
  const query = useQuery({ queryKey: ['diff', id, commit, status], queryFn: () => client.jobs.diff(id).then(filesOf) });
  return (
    <Card title={`Changes in ${counted(diffstat.files, 'file')}`} aside={<Counts {...diffstat} />} flush>
      <Loaded query={query}>
        {(files) => {
          const isShort = files.reduce((sum, { lines }) => sum + lines.length, 0) <= SHOWN_LINES;
          return files.map((file) => <File key={file.name} {...file} startsOpen={isShort} />);
        }}
      </Loaded>
    </Card>
  );
}
