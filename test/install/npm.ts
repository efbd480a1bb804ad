import { execa } from 'execa';
import { inPackage } from '../../src/local/package-root.ts';

/** Runs the user's own npm, with their registry and cache, but none of the settings of the `npm run` that started us. */
export function npm(args: string[], cwd = inPackage()) {
  const isOfThisRun = (name) =>
    /^npm_(package|lifecycle|command|config_(local_prefix|prefix|global_prefix))/.test(name);
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOfThisRun(name)));
  const env = { ...own, WRANGLER_SEND_METRICS: 'false', CLOUDFLARE_CF_FETCH_ENABLED: 'false' };
  return execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env, extendEnv: false });
}
