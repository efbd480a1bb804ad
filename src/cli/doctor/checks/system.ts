import { isLoopbackUrl } from '../../../local/address.ts';
import { isSmallInstall } from '../../../local/installation.ts';
import { refuseWindows, thisSystem, WORKERD_FIX, workerdFault } from '../../../local/system.ts';
import { advice, type Check, fault, fine } from '../finding.ts';

export const checkSystem: Check = ({ plane: { client, health } }) => {
  refuseWindows();
  if (isSmallInstall()) return [fine('It can run a runner. This is the small install, so its plane is elsewhere.')];
  const unfit = workerdFault(thisSystem());
  if (!unfit) return [fine('It can run a plane and a runner.')];
  const hasPlane = health || (client && !isLoopbackUrl(client.url));
  return [(hasPlane ? advice : fault)(unfit, WORKERD_FIX)];
};
