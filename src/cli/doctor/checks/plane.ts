import { PlaneUnreachable } from '../../../client/faults.ts';
import { isLoopbackUrl } from '../../../local/address.ts';
import { errorMessage } from '../../../runner/errors.ts';
import { type Check, fault, faultFrom, orFine } from '../finding.ts';

const ELSEWHERE = 'correct BIFROST_URL, or run: bifrost login URL';

export const checkPlane: Check = ({ plane: { client, health, error } }) => {
  if (client && health) {
    const faults = (health.faults ?? []).map(({ duty, since }) =>
      fault(
        `The plane has failed to ${duty} since ${since}. It keeps trying, and the rest of it works.`,
        `Its log has the error: ${isLoopbackUrl(client.url) ? 'see the output of bifrost up' : 'wrangler tail'}. Upgrade it, or report that error.`,
      ),
    );
    return orFine(faults, client.url);
  }
  if (!(client && error instanceof PlaneUnreachable)) return [faultFrom(errorMessage(error), `Start it, ${ELSEWHERE}`)];
  const isStopped = error.reason === 'refused' && isLoopbackUrl(client.url);
  const fix = isStopped ? 'Start it: bifrost up' : `Check the network, ${ELSEWHERE}`;
  return [fault(`${error.message} Its token, runners, jobs and runs were not checked.`, fix)];
};
