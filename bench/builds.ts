import { RELEASES, setup, TODAY } from '../test/compatibility/builds.ts';

/** The latest release, which is each figure's baseline, and today's code, by the names that tables give them. */
export async function bothBuilds() {
  await setup();
  const released = RELEASES.at(-1);
  return { [released.version]: released, today: TODAY };
}
