import { isLoopbackUrl } from '../../../local/address.ts';
import { refuseWindows, thisSystem, WORKERD_FIX, workerdFault } from '../../../local/system.ts';
import { advice, type Check, fault, fine } from '../finding.ts';

export const checkSystem: Check = ({ plane: { client, health } }) => {
  refuseWindows();
  const unfit = workerdFault(thisSystem());
  if (!unfit) return [fine('It can run a plane and a runner.')];
  const hasPlane = health || (client && !isLoopbackUrl(client.url));
  return [(hasPlane ? advice : fault)(unfit, WORKERD_FIX)];
};
