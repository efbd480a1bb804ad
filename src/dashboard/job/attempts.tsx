import type { Job } from '../../protocol/job.ts';
import { spansOf } from '../../protocol/spans.ts';
import { useHistory } from '../plane/queries.ts';
import { Card } from '../ui/card.tsx';
import { Legend } from '../ui/legend.tsx';
import { Loaded } from '../ui/states.tsx';
import { type Lane, Timeline } from '../ui/timeline.tsx';
import { barOf, SPAN_LEGEND } from './span-bars.ts';

/** A lane for each start, with the wait for a limit that followed it. */
export function Attempts({ job, startedAt }: { job: Job; startedAt: string }) {
  return (
    <Card title="Attempts" aside={<Legend entries={SPAN_LEGEND} />}>
      <Loaded query={useHistory(job)}>
        {(events) => {
          const lanes: Lane[] = [];
          for (const span of spansOf(events)) {
            const name = `${lanes.length + 1}. ${span.runner}`;
            if (span.kind === 'running') lanes.push({ key: `${lanes.length}`, name, bars: [] });
            lanes.at(-1)?.bars.push(barOf(span, job));
          }
          return <Timeline lanes={lanes} from={startedAt} to={job.completedAt} />;
        }}
      </Loaded>
    </Card>
  );
}
