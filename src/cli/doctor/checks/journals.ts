import { shortId } from '../../../protocol/text.ts';
import { fault, orFine, withPlane } from '../finding.ts';

/** Verifying reads a whole journal. */
const NEWEST = 10;

export const checkJournals = withPlane(async ({ client }) => {
  const { runs } = await client.runs.page({ limit: NEWEST });
  const verdicts = await Promise.all(runs.map(({ runId }) => client.runs.verify(runId)));
  const findings = verdicts
    .filter(({ ok }) => !ok)
    .map(({ runId, problem, fix, firstBadEvent }) => {
      // With a sound journal only the state beside it is wrong, and that can be made again.
      const rebuild = firstBadEvent === null ? () => client.runs.rebuild(runId) : undefined;
      return fault(`Run ${shortId(runId)}: ${problem}`, fix ?? `See: bifrost run:verify ${shortId(runId)}`, rebuild);
    });
  return orFine(findings, `None is damaged (${runs.length} checked).`);
});
