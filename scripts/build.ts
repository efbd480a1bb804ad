// Builds dist/node (the command and the runner) and dist/worker (the bundle that `wrangler deploy` would upload).
// Wrangler first has Vite build dist/dashboard: see [build] in wrangler.toml.
// A build may run beside a running `up`, so programs are replaced and never cleared, except by prepack.ts.
import { readdirSync } from 'node:fs';
import { build } from 'esbuild';
import { execa } from 'execa';
import { dependencies } from '../package.json';

const wrangler = execa({
  preferLocal: true,
  env: { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', CLOUDFLARE_CF_FETCH_ENABLED: 'false' },
});

// A file named NAME.entry.ts is a program of its own, built as dist/node/NAME.js.
const entryPoints = readdirSync('src', { recursive: true, encoding: 'utf8' }).flatMap((path) => {
  const name = /([\w-]+)\.entry\.ts$/.exec(path)?.[1];
  return name ? [{ in: `src/${path}`, out: name }] : [];
});

await Promise.all([
  wrangler`wrangler deploy --dry-run --outdir dist/worker`,
  build({
    entryPoints,
    outdir: 'dist/node',
    bundle: true,
    splitting: true,
    // The few other packages are bundled, since every command loads them and resolving them slows its start.
    external: Object.keys(dependencies),
    banner: { js: 'const require = globalThis.process?.getBuiltinModule;' },
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    logLevel: 'warning',
  }),
]);
