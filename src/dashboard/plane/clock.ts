// The plane's clock, so that a countdown is right on a device whose own clock is not.
import { useSyncExternalStore } from 'react';
import { createStore } from './store.ts';

let skewMs = 0;

export const planeNow = (): number => Date.now() + skewMs;

const ticks = createStore(planeNow());
setInterval(() => document.hidden || ticks.set(planeNow()), 1000);

export function setPlaneTime(now: number): void {
  skewMs = now - Date.now();
  ticks.set(now);
}

/** Renders again only when what `derive` makes of the time has changed. */
export const useClock = <Value extends string | number | boolean>(derive: (now: number) => Value): Value =>
  useSyncExternalStore(ticks.subscribe, () => derive(ticks.get()));
