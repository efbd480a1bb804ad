import type { Hold } from '../../../protocol/runner.ts';
import { shellWord } from '../../../protocol/text.ts';
import { fromNow } from '../../output/time-text.ts';
import { advice, type Finding, fault, orFine, withPlane } from '../finding.ts';

/** A limit lifts by itself. A refused login or an unpaid bill needs a person. */
function findingOf(runner: string, { backend, model, kind, reason, until }: Hold): Finding {
  const held = `${model ?? backend} on ${runner} is held (${kind})`;
  const release = `bifrost runners release ${shellWord(runner)} --backend ${backend}`;
  return kind === 'auth' || kind === 'billing'
    ? fault(`${held}: ${reason}`, `Mend that, then save .env or run: ${release}`)
    : advice(`${held}. Its next trial: ${fromNow(until)}.`, `To try now: ${release}`);
}

export const checkHolds = withPlane(({ runners }) =>
  orFine(
    runners.flatMap(({ name, holds }) => holds.map((hold) => findingOf(name, hold))),
    'No backend is held.',
  ),
);
