import prettyMs from 'pretty-ms';

export const duration = (ms: number): string => prettyMs(Math.max(ms, 0), { unitCount: 2, secondsDecimalDigits: 0 });

/** Such as `5m ago` or `in 2h`. */
export function fromNow(instant: string): string {
  const ms = Date.parse(instant) - Date.now();
  const span = prettyMs(Math.max(Math.abs(ms), 1000), { compact: true });
  return ms > 0 ? `in ${span}` : `${span} ago`;
}
