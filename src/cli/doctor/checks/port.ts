import { checkAddress, isLoopbackUrl } from '../../../local/address.ts';
import { claimHome, liveHolders } from '../../../local/ownership.ts';
import { errorMessage } from '../../../runner/errors.ts';
import { startOf } from '../../../runner/process/process-table.ts';
import { addressOf } from '../../machine-settings.ts';
import { type Check, fault, faultFrom, fine } from '../finding.ts';

/** Whether a local plane has its port, or could get it. */
export const checkPort: Check = async ({ home, settings, plane: { client, health } }) => {
  if (!client || !isLoopbackUrl(client.url)) return [];
  const { owner, children } = liveHolders(home, startOf);
  if (!owner && children.length > 0) {
    const detail = `A plane that was killed has left workerd running (process ${children.join(', ')}).`;
    const end = async () => (await claimHome(home, startOf)).release();
    return [fault(detail, 'The next start ends it, and so does: bifrost doctor --fix', end)];
  }
  if (health) return [fine(`The plane has ${new URL(client.url).host}.`)];
  if (owner) {
    const detail = `A plane is running on this home (process ${owner}), but does not answer at ${client.url}.`;
    return [fault(detail, `Check BIFROST_URL and BIFROST_PORT, or start it again after: kill ${owner}`)];
  }
  const { host, port } = addressOf(settings);
  return checkAddress(host, port).then(
    () => [fine(`${port || 'Any port'} is free.`)],
    (error) => [faultFrom(errorMessage(error), 'Choose another: bifrost up --port PORT')],
  );
};
