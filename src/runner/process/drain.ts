import { RunningClock } from './running-clock.ts';

/** How long pipes may stay open once their program is gone. Only a process that it left behind holds them longer. */
const DRAIN_MS = 2000;

/** Waits for the last of a program's output. */
export async function drain(closed: Promise<unknown>): Promise<void> {
  let giveUp = () => {};
  const clock = new RunningClock(() => clock.elapsedMs > DRAIN_MS && giveUp());
  await new Promise<void>((resolve) => {
    giveUp = resolve;
    closed.then(() => resolve());
  });
  clock.stop();
}
