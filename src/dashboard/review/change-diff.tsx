import { useMemo, useState } from 'react';
import type { ViewType } from 'react-diff-view';
import type { ChangeDetail, Comment } from '../../protocol/change.ts';
import type { FileDiff } from '../../protocol/patch.ts';
import { counted } from '../../protocol/text.ts';
import { Advice } from '../ui/advice.tsx';
import { Card } from '../ui/card.tsx';
import { Options } from '../ui/field.tsx';
import { Notice } from '../ui/notice.tsx';
import { Segments } from '../ui/segments.tsx';
import { CommentView } from './comments.tsx';
import { FileList } from './file-list.tsx';
import { ReviewFile } from './review-file.tsx';
import { useNews } from './use-news.ts';
import { useSeenFiles } from './use-seen-files.ts';

const VIEW_TYPES = { unified: 'Unified', split: 'Side by side' };
const NO_COMMENTS: Comment[] = [];

/** The file whose diff shows the comment's line. An earlier version's lines had other numbers. */
function fileShowing({ path, side, line, onJobId }: Comment, files: FileDiff[], headJobId: string) {
  if (line === null || onJobId !== headJobId) return undefined;
  return files.find(
    (file) =>
      file.path === path &&
      file.hunks.some((hunk) => line >= hunk[`${side}Start`] && line < hunk[`${side}Start`] + hunk[`${side}Lines`]),
  );
}

export function ChangeDiff({ change, files }: { change: ChangeDetail; files: FileDiff[] }) {
  const { id, jobIds, headJobId, reviewedJobId, comments, state } = change;
  const [viewType, setViewType] = useState<ViewType>(localStorage.getItem('diff') === 'split' ? 'split' : 'unified');
  const [showsOnlyNews, setShowsOnlyNews] = useState(false);
  const { news, error, sinceJobId, earlierJobIds, compareWith } = useNews(change, files);
  const { isSeen, markSeen } = useSeenFiles(change, files);
  const commentsOn = useMemo(
    () => Map.groupBy(comments, (comment) => fileShowing(comment, files, headJobId)),
    [comments, files, headJobId],
  );

  const shown = files
    .map((file, place) => ({ id: `file-${place}`, file, isSeen: isSeen(file) }))
    .filter(({ file }) => !(showsOnlyNews && news) || news.has(file.path));
  const putBack = [...(news?.keys() ?? [])].filter((path) => !files.some((file) => file.path === path));
  const versionName = (jobId: string) =>
    `version ${jobIds.indexOf(jobId) + 1}${jobId === reviewedJobId ? ', which you asked to land' : ''}`;

  function chooseViewType(chosen: ViewType) {
    localStorage.setItem('diff', chosen);
    setViewType(chosen);
  }

  const aside = (
    <>
      {state === 'open' && <span className="muted">Choose a line's number to comment</span>}
      {earlierJobIds.length > 0 && (
        <select
          className="control"
          aria-label="Mark what is new"
          value={sinceJobId}
          onChange={({ target }) => compareWith(target.value)}
        >
          <Options
            blank="Mark nothing as new"
            options={earlierJobIds}
            words={Object.fromEntries(earlierJobIds.map((jobId) => [jobId, `New since ${versionName(jobId)}`]))}
          />
        </select>
      )}
      <Segments label="View" options={VIEW_TYPES} value={viewType} onChange={chooseViewType} />
    </>
  );
  const onlyNews = (
    <label className="checkbox">
      <input type="checkbox" checked={showsOnlyNews} onChange={() => setShowsOnlyNews(!showsOnlyNews)} />
      Show only those
    </label>
  );
  return (
    <>
      {commentsOn.has(undefined) && (
        <Card title="Other comments" flush>
          {commentsOn.get(undefined)?.map((comment) => (
            <CommentView key={comment.id} changeId={id} comment={comment} isApart />
          ))}
        </Card>
      )}
      {error && (
        <Notice tone="warn">
          What is new cannot be marked. <Advice text={error.message} />
        </Notice>
      )}
      {news && (
        <Notice action={news.size > 0 && onlyNews}>
          {counted(news.size, 'file')} changed since {versionName(sinceJobId)}.
          {putBack.length > 0 && ` Put back as before the change: ${putBack.join(', ')}`}
        </Notice>
      )}
      <div className="change-diff">
        <FileList files={shown} />
        <Card title="Diff" aside={aside} flush>
          {shown.map((listed) => (
            <ReviewFile
              key={`${listed.file.path} ${listed.file.version}`}
              {...listed}
              changeId={id}
              viewType={viewType}
              comments={commentsOn.get(listed.file) ?? NO_COMMENTS}
              takesComments={state === 'open'}
              news={news?.get(listed.file.path)}
              onSeen={(seen) => markSeen(listed.file, seen)}
            />
          ))}
        </Card>
      </div>
    </>
  );
}
