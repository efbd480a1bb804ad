import { SandboxSupport } from '../../../runner/sandbox/support.ts';
import { type Check, faultFrom, fine } from '../finding.ts';

/** Without the sandbox most jobs still run, so its lack is a fault only where every job needs it. */
export const checkSandbox: Check = ({ settings }) => {
  const isForAll = settings.BIFROST_SANDBOX?.trim().toLowerCase() === 'always';
  const lack = new SandboxSupport(() => settings).look();
  if (lack) return [{ ...faultFrom(lack, 'Use another machine for sandboxed jobs.'), ok: !isForAll }];
  return [fine(isForAll ? 'Every job is confined.' : 'Ready for jobs with --sandbox.')];
};
