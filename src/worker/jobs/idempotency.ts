// A request that comes again under its `Idempotency-Key` is answered as before, and changes nothing.
import { quoted } from '../../protocol/fields.ts';
import { problem } from '../../protocol/problem.ts';
import type { Cycle } from '../engine/cycle.ts';
import { type SubmissionRow, submissions } from './schema.ts';

export type Idempotency = Pick<SubmissionRow, 'tokenId' | 'key' | 'bodyHash'>;

/** `earlierHash` is that of the request which first had the key. */
export function requireSameRequest({ key, bodyHash }: Idempotency, earlierHash: string | null): void {
  if (earlierHash === bodyHash) return;
  const detail = `The Idempotency-Key ${quoted(key)} was used for a different request. Use a new key for a new request.`;
  throw problem('idempotency_mismatch', detail);
}

/** What the same request has already done, in D1 (`stored`) or in this cycle. */
export function earlierSubmission(
  cycle: Cycle,
  idempotency: Idempotency,
  stored: SubmissionRow | undefined,
): SubmissionRow | undefined {
  const { tokenId, key } = idempotency;
  const earlier = stored ?? cycle.newRows(submissions).find((other) => other.tokenId === tokenId && other.key === key);
  if (earlier) requireSameRequest(idempotency, earlier.bodyHash);
  return earlier;
}
