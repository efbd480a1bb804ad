import { useClock } from '../plane/clock.ts';
import { duration, fullTime } from './format.ts';

function Ticking({ at, words }: { at: string; words: (sinceMs: number) => string }) {
  const text = useClock((now) => words(now - Date.parse(at)));
  return (
    <time dateTime={at} title={fullTime(at)}>
      {text}
    </time>
  );
}

export const Ago = ({ at }: { at: string }) => <Ticking at={at} words={(ms) => `${duration(ms, 1)} ago`} />;

export const Countdown = ({ to }: { to: string }) => (
  <Ticking at={to} words={(ms) => (ms < 0 ? `in ${duration(-ms)}` : 'now')} />
);

/** Counts on until it has an end. */
export const Elapsed = ({ from, to }: { from: string; to: string | null }) => (
  <Ticking at={from} words={(ms) => duration(to ? Date.parse(to) - Date.parse(from) : ms)} />
);
