// The run's own copy of the built program, whose D1 can be made to fail. Bifrost has no such switch.
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { inPackage } from '../../src/local/package-root.ts';
import { cutOutFencing } from './unfenced.ts';

const WORKER = 'dist/worker/index.js';

/** Gives the path of the copy's `bifrost`. */
export function copyProgram(copy: string, { withoutFencing = false }): string {
  for (const part of ['dist', 'migrations', 'package.json', 'wrangler.toml']) {
    cpSync(inPackage(part), join(copy, part), { recursive: true });
  }
  symlinkSync(inPackage('node_modules'), join(copy, 'node_modules'));
  if (withoutFencing) cutOutFencing(copy);
  buildSync({
    entryPoints: [inPackage('test/chaos/faulty-d1.js')],
    alias: { plane: join(copy, WORKER) },
    external: ['cloudflare:*', 'node:*'],
    bundle: true,
    format: 'esm',
    outfile: join(copy, WORKER),
    allowOverwrite: true,
  });
  return join(copy, 'dist/node/bifrost.js');
}
