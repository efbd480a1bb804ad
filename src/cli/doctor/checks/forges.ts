import { fleetWarnings } from '../../../protocol/fleet-warnings.ts';
import type { Forge } from '../../../protocol/forge.ts';
import { issueJobOf } from '../../../protocol/forge-job.ts';
import { Problem } from '../../../protocol/problem.ts';
import type { Runner } from '../../../protocol/runner.ts';
import { advice, type Finding, faultFrom, fine, withPlane } from '../finding.ts';

function findingsOf(forge: Forge, runners: Runner[]): Finding[] {
  const { repo, url, account, error, errorKind } = forge;
  if (errorKind === 'token' || errorKind === 'access') {
    return [faultFrom(`${repo}: ${error}`, `Give it a new token: bifrost forge add ${url}/${repo}`)];
  }
  const warnings = fleetWarnings(issueJobOf(forge), runners);
  return [
    error ? advice(`${repo}: ${error}`, 'The plane tries again by itself.') : fine(`${repo} at ${url}, as ${account}.`),
    ...warnings.map((warning) => ({
      ...faultFrom(`Issues of ${repo} would wait: ${warning}`, 'Start one.'),
      ok: true,
    })),
  ];
}

export const checkForges = withPlane(async ({ client, runners }) => {
  const forges = await client.forges.list().catch((error) => {
    // Only an admin may see them, and an older plane has none.
    if (error instanceof Problem && [403, 404].includes(error.document.status)) return [];
    throw error;
  });
  return forges.flatMap((forge) => findingsOf(forge, runners));
});
