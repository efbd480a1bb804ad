import 'react-diff-view/style/index.css';
import './diff.css';
import { ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useMemo } from 'react';
import { Diff, type DiffProps, type HunkData } from 'react-diff-view';
import type { FileDiff } from '../../protocol/patch.ts';
import { hunkDataOf, paired, slicesOf } from './hunks.ts';
import { LineCounts } from './line-counts.tsx';
import { useColours } from './use-colours.ts';
import { useWasNear } from './use-was-near.ts';

const LINE_PX = 18;

type LineProps = Pick<DiffProps, 'viewType' | 'widgets' | 'renderGutter' | 'selectedChanges'>;

/** Far from the view it is plain text, which costs next to nothing and which the browser's search still finds. */
function Slice({ slice, ...props }: { slice: HunkData } & Omit<DiffProps, 'hunks'>) {
  const [ref, wasNear] = useWasNear();
  const hunks = useMemo(() => [slice], [slice]);
  return (
    <div
      ref={ref}
      className="diff-slice"
      style={{ containIntrinsicHeight: `auto ${slice.changes.length * LINE_PX}px` }}
    >
      {wasNear ? (
        <Diff hunks={hunks} optimizeSelection {...props} />
      ) : (
        <pre>{slice.changes.map(({ content }) => content).join('\n')}</pre>
      )}
    </div>
  );
}

function Lines({ file, viewType = 'unified', ...props }: { file: FileDiff } & LineProps) {
  const [ref, wasNear] = useWasNear();
  const tokens = useColours(file, wasNear);
  const hunks = useMemo(
    () => file.hunks.map(hunkDataOf).map((hunk) => slicesOf(viewType === 'split' ? paired(hunk) : hunk)),
    [file, viewType],
  );
  const hasTwoSides = file.hunks.some(({ oldLines, newLines }) => oldLines > 0 && newLines > 0);
  const shared = { ...props, tokens, diffType: 'modify', viewType: hasTwoSides ? viewType : 'unified' } as const;
  return (
    <div ref={ref}>
      {hunks.map((slices, place) => (
        <div key={place} className="diff-hunk-slices">
          {slices.map((slice, part) => (
            <Slice key={part} slice={slice} {...shared} />
          ))}
        </div>
      ))}
    </div>
  );
}

interface Props extends Omit<ComponentProps<'div'>, 'onToggle'> {
  file: FileDiff;
  isOpen: boolean;
  onToggle: () => void;
  /** At the far end of its heading. */
  aside?: ReactNode;
  lines?: LineProps;
}

/** One file of a diff. `children` stand between its heading and its lines. */
export const FileView = ({ file, isOpen, onToggle, aside, lines, children, ...rest }: Props) => (
  <div className="diff-file" {...rest}>
    <div className="diff-heading">
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <ChevronRight />
        <span>
          <code>{file.path}</code> {file.insertions + file.deletions > 0 && <LineCounts {...file} />}{' '}
          <span className="muted">{file.remarks.join(', ')}</span>
        </span>
      </button>
      {aside}
    </div>
    {children}
    {isOpen && <Lines file={file} {...lines} />}
  </div>
);
