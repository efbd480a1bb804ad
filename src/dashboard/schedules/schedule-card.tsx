import { Pause, Pencil, Play, Trash2 } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { scheduleWarnings } from '../../protocol/fleet-warnings.ts';
import type { Schedule } from '../../protocol/schedule.ts';
import { cutEnd } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { useRunners } from '../plane/use-runners.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { dayAndTime, inWords } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
import { Ago } from '../ui/time.tsx';
import { ScheduleForm } from './schedule-form.tsx';
import { cronInWords, NextTimes } from './timing.tsx';

const TASK_CHARS = 120;

function ScheduleActions({ schedule }: { schedule: Schedule }) {
  const { id, name, paused } = schedule;
  const { get, run, change, remove } = client.schedules;
  const edit = async () => showDialog(`Change ${name}`, <ScheduleForm schedule={await get(id)} />);
  const askToRemove = () =>
    confirm('Remove', name, 'It makes no more jobs. Those that it has made stay.', () => remove(id));
  return (
    <>
      <ActionButton action={async (once) => navigate(`/remote/${(await run(id, once)).id}`)}>Run now</ActionButton>
      <ActionButton
        look="quiet"
        icon={paused ? Play : Pause}
        aria-label={paused ? 'Resume' : 'Pause'}
        action={() => change(id, { paused: !paused })}
      />
      <ActionButton look="quiet" icon={Pencil} aria-label="Change" action={edit} />
      <ActionButton look="quiet" icon={Trash2} aria-label="Remove" action={askToRemove} />
    </>
  );
}

function Trouble({ schedule }: { schedule: Schedule }) {
  const lines = scheduleWarnings(schedule, useRunners().data);
  return (
    lines.length > 0 && (
      <Notice tone={schedule.error ? 'bad' : 'warn'}>
        <Advice text={lines.join('\n')} />
      </Notice>
    )
  );
}

export function ScheduleCard({ schedule }: { schedule: Schedule }) {
  const { name, cron, timeZone, job, nextRunAt, lastJob, history } = schedule;
  const { prompt, topic, command, mode } = job.payload;
  const title = (
    <span className="cluster">
      {name} {schedule.paused && <Badge state="paused" />}
    </span>
  );
  return (
    <Card title={title} aside={<ScheduleActions schedule={schedule} />}>
      <Trouble schedule={schedule} />
      <Facts
        facts={{
          When: `${cronInWords(cron)} (${timeZone})`,
          [inWords(job.type)]: cutEnd(job.title ?? mode ?? topic ?? command ?? prompt ?? '', TASK_CHARS),
          Next: nextRunAt && <NextTimes cron={cron} timeZone={timeZone} after={Date.parse(nextRunAt) - 1} />,
          'Created by': schedule.createdBy,
          'Last job': lastJob && (
            <span className="cluster">
              <Badge state={lastJob.status} />
              <Link href={`/remote/${lastJob.id}`}>
                <Ago at={lastJob.createdAt} />
              </Link>
            </span>
          ),
          History: history.length > 0 && (
            <details>
              <summary>The latest times</summary>
              {history.map(({ at, text, outcome }) => (
                <p key={at + outcome}>
                  <span className="muted">{dayAndTime(at)}</span> <Advice text={text} />
                </p>
              ))}
            </details>
          ),
        }}
      />
    </Card>
  );
}
