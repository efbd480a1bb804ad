// The package that scripts/pack-runner.ts makes has all but the plane.
import { existsSync } from 'node:fs';
import { inPackage } from './package-root.ts';

export const isSmallInstall = (): boolean => !existsSync(inPackage('wrangler.toml'));

export function requirePlane(): void {
  if (!isSmallInstall()) return;
  throw new Error(
    'This is the small install, which runs jobs and commands but has no plane to start or deploy. Use a plane elsewhere: bifrost login URL. Or install all of Bifrost, in a checkout of it: npm ci && npm link',
  );
}
