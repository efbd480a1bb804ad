import { type ReactNode, useCallback, useMemo, useRef, useState } from 'react';
import { getChangeKey, type RenderGutter, type ViewType } from 'react-diff-view';
import type { Comment } from '../../protocol/change.ts';
import type { FileDiff } from '../../protocol/patch.ts';
import type { FileNews } from '../../protocol/patch-news.ts';
import { counted } from '../../protocol/text.ts';
import { FileView } from '../diff/file-view.tsx';
import { hunkDataOf } from '../diff/hunks.ts';
import { Excerpt } from '../ui/excerpt.tsx';
import { CommentForm, CommentView, lineName, type Place } from './comments.tsx';

interface Props {
  id: string;
  changeId: string;
  file: FileDiff;
  viewType: ViewType;
  /** Those on its lines. */
  comments: Comment[];
  takesComments: boolean;
  news?: FileNews;
  isSeen: boolean;
  onSeen: (isSeen: boolean) => void;
}

/** The diff view's key for each of a file's lines, by the line's name. */
function lineKeysOf({ hunks }: FileDiff): Map<string, string> {
  const keys = new Map<string, string>();
  for (const change of hunks.flatMap((hunk) => hunkDataOf(hunk).changes)) {
    const [old, now] =
      change.type === 'normal' ? [change.oldLineNumber, change.newLineNumber] : [change.lineNumber, change.lineNumber];
    if (change.type !== 'insert') keys.set(lineName({ side: 'old', line: old }), getChangeKey(change));
    if (change.type !== 'delete') keys.set(lineName({ side: 'new', line: now }), getChangeKey(change));
  }
  return keys;
}

const Undone = ({ news: { undone } }: { news: FileNews }) =>
  undone.length > 0 && (
    <details className="undone">
      <summary>{counted(undone.length, 'line')} of the earlier diff that this one lacks</summary>
      <Excerpt value={undone.map(({ text }) => text).join('\n')} />
    </details>
  );

export function ReviewFile({ id, changeId, file, viewType, comments, takesComments, news, isSeen, onSeen }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [isToggled, setIsToggled] = useState(false);
  const [writing, setWriting] = useState<Place>();
  const isOpen = isSeen === isToggled;
  const keys = useMemo(() => lineKeysOf(file), [file]);

  const renderGutter: RenderGutter = useCallback(
    ({ change, side, renderDefault }) => {
      const number = renderDefault();
      if (!number) return null;
      const place: Place =
        change.type === 'normal'
          ? { path: file.path, side: 'new', line: change.newLineNumber }
          : { path: file.path, side, line: change.lineNumber };
      return (
        <button
          type="button"
          className="line-number"
          aria-label={`Comment on ${lineName(place)}`}
          tabIndex={place.side === side ? 0 : -1}
          onClick={() => setWriting(place)}
        >
          {number}
        </button>
      );
    },
    [file.path],
  );

  const widgets = useMemo(() => {
    const below: Record<string, ReactNode[]> = {};
    function put({ side, line }: Pick<Comment, 'side' | 'line'>, node: ReactNode) {
      const key = keys.get(lineName({ side, line: line ?? 0 })) ?? '';
      below[key] = [...(below[key] ?? []), node];
    }
    for (const comment of comments)
      put(comment, <CommentView key={comment.id} changeId={changeId} comment={comment} />);
    if (writing) {
      // By the time that a comment has been stored, the reader may be writing the next.
      const close = () => setWriting((now) => (now === writing ? undefined : now));
      put(writing, <CommentForm key="form" changeId={changeId} place={writing} onClose={close} />);
    }
    return below;
  }, [keys, comments, writing, changeId]);

  const selectedChanges = useMemo(() => news?.fresh.flatMap((line) => keys.get(lineName(line)) ?? []), [keys, news]);

  /** Folding a file whose start has scrolled away would leave the reader somewhere in a later one. */
  function keepInView() {
    if ((element.current?.getBoundingClientRect().top ?? 0) < 0) element.current?.scrollIntoView();
  }

  function toggleSeen() {
    keepInView();
    setIsToggled(false);
    onSeen(!isSeen);
  }

  function toggle() {
    keepInView();
    setIsToggled(!isToggled);
  }

  const aside = (
    <>
      {news && <span className="news-mark">Changed</span>}
      {comments.length > 0 && !isOpen && <span className="muted">{counted(comments.length, 'comment')}</span>}
      <label className="checkbox">
        <input type="checkbox" checked={isSeen} aria-label={`Seen: ${file.path}`} onChange={toggleSeen} />
        Seen
      </label>
    </>
  );
  const lines = { viewType, widgets, selectedChanges, renderGutter: takesComments ? renderGutter : undefined };
  return (
    <FileView ref={element} id={id} file={file} isOpen={isOpen} onToggle={toggle} aside={aside} lines={lines}>
      {isOpen && news && <Undone news={news} />}
    </FileView>
  );
}
