import { discoverHooks } from '../../../runner/runs/hook-discovery.ts';
import { hookPlaces } from '../../../runner/runs/hook-firing.ts';
import { type Check, faultFrom, orFine } from '../finding.ts';
import { jobEnvironment } from '../program-version.ts';

/** `--fix` makes no hook executable: that would start code which its owner may have switched off. */
export const checkHooks: Check = ({ home, settings }) => {
  const hooks = discoverHooks(hookPlaces({ folder: process.cwd(), home, environment: jobEnvironment(settings) }));
  const findings = hooks.flatMap(({ path, problem }) => {
    if (!problem) return [];
    const finding = faultFrom(problem, 'See: bifrost hooks:list');
    return { ...finding, detail: `${path} will not fire. ${finding.detail}` };
  });
  return orFine(findings, `${hooks.length} for a run in this folder`);
};
