import { shortId } from '../../../protocol/text.ts';
import { GOING_ON } from '../../runs/wait.ts';
import { advice, fault, orFine, signedIn } from '../finding.ts';

export const checkRuns = signedIn(async ({ client }) => {
  const { runs } = await client.runs.page({ state: ['running', 'waiting'], limit: 25 });
  const findings = await Promise.all(
    runs.map(async ({ runId }) => {
      const { code, summary, fix } = await client.runs.why(runId);
      if (fix === null || GOING_ON.includes(code)) return [];
      // Waiting for an approval is what a breakpoint is for.
      return (code === 'breakpoint' ? advice : fault)(`Run ${shortId(runId)}: ${summary}`, fix);
    }),
  );
  return orFine(findings.flat(), `None is stuck (${runs.length} checked).`);
});
