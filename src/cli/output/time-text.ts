import prettyMs from 'pretty-ms';

const MINUTE_MS = 60_000;

export const duration = (ms: number): string => prettyMs(Math.max(ms, 0), { unitCount: 2, secondsDecimalDigits: 0 });

/** Such as `5m ago` or `in 2h`. */
export function fromNow(instant: string): string {
  const ms = Date.parse(instant) - Date.now();
  if (ms <= 0) return `${prettyMs(Math.max(-ms, 1000), { compact: true })} ago`;
  // Rounded up, so that a time given as "in 3h" is told back as that.
  const step = ms > MINUTE_MS ? MINUTE_MS : 1000;
  return `in ${duration(Math.ceil(ms / step) * step)}`;
}

export const machineZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';

/** Such as `Fri 25 Dec 2026 22:00`, on this machine's clock. */
export const localTime = (instant: string): string =>
  new Date(instant)
    .toLocaleString('en-GB', {
      weekday: 'short',
      day: 'numeric',
      month: 'short',
      year: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
    })
    .replaceAll(',', '');

/** The plane states times in UTC. */
export const withLocalTimes = (text: string): string =>
  text.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g, (instant) => localTime(instant));
