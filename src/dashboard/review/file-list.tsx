import { Check } from 'lucide-react';
import type { FileDiff } from '../../protocol/patch.ts';
import { LineCounts } from '../diff/line-counts.tsx';
import { goToFile } from './file-keys.ts';

const KEYS = {
  'N P': 'next, previous change',
  'J K': 'next, previous file',
  S: 'seen',
  R: 'revise',
  '⇧L': 'land',
  '⇧D': 'discard',
  '⇧U': 'restore',
};

export interface ListedFile {
  /** The id of its element. */
  id: string;
  file: FileDiff;
  isSeen: boolean;
}

export const FileList = ({ files }: { files: ListedFile[] }) => (
  <details className="card file-list" open={matchMedia('(width >= 1100px)').matches}>
    <summary>
      Files: {files.filter(({ isSeen }) => isSeen).length} of {files.length} seen
    </summary>
    <nav aria-label="Files">
      {[...Map.groupBy(files, ({ file }) => file.path.slice(0, file.path.lastIndexOf('/') + 1))].map(
        ([folder, inside]) => (
          <div key={folder}>
            <p className="muted">{folder || './'}</p>
            {inside.map(({ id, file, isSeen }) => (
              <button key={id} type="button" onClick={() => goToFile(document.getElementById(id))}>
                <span className={isSeen ? 'muted' : undefined}>{file.path.slice(folder.length)}</span>
                {isSeen ? <Check aria-label="Seen" /> : <LineCounts {...file} />}
              </button>
            ))}
          </div>
        ),
      )}
    </nav>
    <dl className="keys muted">
      {Object.entries(KEYS).map(([key, does]) => (
        <div key={key}>
          <dt className="mono">{key}</dt>
          <dd>{does}</dd>
        </div>
      ))}
    </dl>
  </details>
);
