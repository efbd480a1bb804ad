import { Fragment } from 'react';
import { Link } from 'wouter';
import type { Change } from '../../protocol/change.ts';
import { pullRequestState } from '../../protocol/pull-request-state.ts';
import { counted, cutEnd, shortId } from '../../protocol/text.ts';
import { LineCounts } from '../diff/line-counts.tsx';
import { useOpenChanges } from '../plane/queries.ts';

const NAMED = 3;
const TITLE_CHARS = 40;

function Others({ relation, ids }: { relation: string; ids: string[] }) {
  const open = useOpenChanges().data;
  const nameOf = (id: string) => open?.find((change) => change.id === id)?.title ?? shortId(id);
  return (
    <span>
      {relation}{' '}
      {ids.slice(0, NAMED).map((id, place) => (
        <Fragment key={id}>
          {place > 0 && ', '}
          <Link href={`/review/${id}`}>{cutEnd(nameOf(id), TITLE_CHARS)}</Link>
        </Fragment>
      ))}
      {ids.length > NAMED && ` and ${ids.length - NAMED} more`}
    </span>
  );
}

/** What to know about a change at a glance. */
export function ChangeMarks({ change }: { change: Change }) {
  const { state, diffstat, verified, target, conflictsWith, conflictsWithTarget, stackedOn, unsentComments } = change;
  const isToLand = state === 'open' || state === 'landing';
  return (
    <div className="change-marks muted">
      <span>
        {counted(diffstat.files, 'file')} <LineCounts {...diffstat} />
      </span>
      <span className="toned" data-tone={verified ? 'good' : 'warn'}>
        {verified ? 'Verified' : 'Unverified'}
      </span>
      {change.pullRequest && (
        <a href={change.pullRequest.url} target="_blank" rel="noreferrer">
          Pull request #{change.pullRequest.number}: {pullRequestState(change.pullRequest)}
        </a>
      )}
      {isToLand && conflictsWithTarget && (
        <span className="toned" data-tone="warn">
          Conflicts with {target}
        </span>
      )}
      {isToLand && conflictsWith.length > 0 && <Others relation="Conflicts with" ids={conflictsWith} />}
      {isToLand && stackedOn.length > 0 && <Others relation="Stacked on" ids={stackedOn} />}
      {unsentComments > 0 && <span>{counted(unsentComments, 'unsent comment')}</span>}
    </div>
  );
}
