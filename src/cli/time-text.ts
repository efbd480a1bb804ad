import prettyMs from 'pretty-ms';

export const duration = (ms: number): string => prettyMs(Math.max(ms, 0), { unitCount: 2, secondsDecimalDigits: 0 });

/** Such as `5m ago` or `in 2h`. */
export function fromNow(instant: string): string {
  const ms = Date.parse(instant) - Date.now();
  const span = prettyMs(Math.max(Math.abs(ms), 1000), { compact: true });
  return ms > 0 ? `in ${span}` : `${span} ago`;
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
