// When a schedule fires, by the same parser that the plane uses.
import cronstrue from 'cronstrue';
import { check, TimeZone } from '../../protocol/fields.ts';
import { Cron, nextTimes } from '../../protocol/schedule-cron.ts';
import { planeNow } from '../plane/clock.ts';
import { Countdown } from '../ui/time.tsx';

const SHOWN_TIMES = 3;

interface Timing {
  cron: string;
  timeZone: string;
}

export function cronInWords(cron: string): string {
  try {
    return cronstrue.toString(cron);
  } catch {
    return cron;
  }
}

/** On the schedule's own clock. */
export function NextTimes({ cron, timeZone, after }: Timing & { after: number }) {
  const { format } = new Intl.DateTimeFormat(undefined, {
    ...{ weekday: 'short', year: 'numeric', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' },
    second: cron.split(' ').length > 5 ? '2-digit' : undefined,
    timeZone,
  });
  return (
    <ol className="next-times" aria-label="Next times">
      {nextTimes(cron, timeZone, after, SHOWN_TIMES).map((at, place) => (
        <li key={at}>
          {format(at)} <span className="muted">{place === 0 && <Countdown to={new Date(at).toISOString()} />}</span>
        </li>
      ))}
    </ol>
  );
}

/** What the plane would make of a timing that is being typed. */
export function TimingPreview(typed: Timing) {
  const cron = check(Cron, typed.cron, 'Cron');
  const zone = check(TimeZone, typed.timeZone, 'Time zone');
  if (cron.errors || zone.errors) return <p className="muted">{(cron.errors ?? zone.errors)?.[0]?.message}</p>;
  return (
    <div className="muted">
      {cronInWords(cron.value)} ({zone.value}):
      <NextTimes cron={cron.value} timeZone={zone.value} after={planeNow()} />
    </div>
  );
}
