// Builds dist/node (the command and the runner) and dist/worker (the bundle that `wrangler deploy` would upload).
// Wrangler first has Vite build dist/dashboard: see [build] in wrangler.toml.
// A build may run beside a running `up`, so programs are replaced and never cleared, except by prepack.ts.
import { build } from 'esbuild';
import { execa } from 'execa';
import { dependencies } from '../package.json';
import { programs } from './programs.ts';

const wrangler = execa({
  preferLocal: true,
  env: { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', CLOUDFLARE_CF_FETCH_ENABLED: 'false' },
});

await Promise.all([
  wrangler`wrangler deploy --dry-run --outdir dist/worker`,
  build({
    ...programs,
    outdir: 'dist/node',
    // The few other packages are bundled, since every command loads them and resolving them slows its start.
    external: Object.keys(dependencies),
    banner: { js: 'const require = globalThis.process?.getBuiltinModule;' },
  }),
]);
