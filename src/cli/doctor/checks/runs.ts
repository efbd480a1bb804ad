import { needsPerson } from '../../../protocol/runs/api.ts';
import { shortId } from '../../../protocol/text.ts';
import { advice, fault, orFine, withPlane } from '../finding.ts';

export const checkRuns = withPlane(async ({ client }) => {
  const { runs } = await client.runs.page({ state: ['running', 'waiting'], limit: 25 });
  const findings = await Promise.all(
    runs.map(async ({ runId }) => {
      const why = await client.runs.why(runId);
      const { code, summary, fix } = why;
      if (fix === null || !needsPerson(why)) return [];
      // Waiting for an approval is what a breakpoint is for.
      return (code === 'breakpoint' ? advice : fault)(`Run ${shortId(runId)}: ${summary}`, fix);
    }),
  );
  return orFine(findings.flat(), `None is stuck (${runs.length} checked).`);
});
