import { fullnessText } from '../../protocol/fullness.ts';
import type { PlaneVariables } from '../../protocol/plane-settings.ts';
import { FREE_SPACE, type Storage } from '../../protocol/storage.ts';

const WARNING_SHARE = 0.8;
const [FREE_MB, PAID_MB] = [500, 10_000];

export function storageOf(bytes: number, { BIFROST_DATABASE_MB: stated }: PlaneVariables): Storage {
  // Only a paid plan's database can be well past the free limit.
  const megabytes = stated === FREE_MB && bytes > FREE_MB * 1.1e6 ? PAID_MB : stated;
  const limitBytes = megabytes > 0 ? Math.ceil(megabytes * 1e6) : null;
  if (limitBytes === null || bytes < limitBytes * WARNING_SHARE) return { bytes, limitBytes, warning: null };
  const ifPaid = `On Workers Paid it can hold 10 GB, so say that: bifrost deploy --var BIFROST_DATABASE_MB=${PAID_MB}`;
  const warning = [
    fullnessText({ bytes, limitBytes }),
    'Once it is full, no job is taken and results wait on their runners.',
    FREE_SPACE,
    ...(megabytes === FREE_MB ? [ifPaid] : []),
  ];
  return { bytes, limitBytes, warning: warning.join(' ') };
}
