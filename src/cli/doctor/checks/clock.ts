import { duration } from '../../output/time-text.ts';
import { type Check, fault, fine } from '../finding.ts';

const TOLERANCE_MS = 60_000;

const TIME_SYNC =
  process.platform === 'darwin' ? 'sudo systemsetup -setusingnetworktime on' : 'sudo timedatectl set-ntp true';

export const checkClock: Check = ({ plane: { health, askedBetween } }) => {
  if (!health || !askedBetween) return [];
  const [planeNow, [before, after]] = [Date.parse(health.now), askedBetween];
  const gap = Math.max(before - planeNow, planeNow - after);
  if (gap < TOLERANCE_MS) return [fine("Within a minute of the plane's.")];
  const detail = `This machine's clock is ${duration(gap)} ${planeNow > after ? 'behind' : 'ahead of'} the plane's.`;
  return [fault(detail, `Turn on time sync: ${TIME_SYNC}`)];
};
