// How esbuild makes the programs that run on Node.
import { readdirSync } from 'node:fs';
import type { BuildOptions } from 'esbuild';

/** A file named NAME.entry.ts is a program of its own, built as dist/node/NAME.js. */
const entryPoints = readdirSync('src', { recursive: true, encoding: 'utf8' }).flatMap((path) => {
  const name = /([\w-]+)\.entry\.ts$/.exec(path)?.[1];
  return name ? [{ in: `src/${path}`, out: name }] : [];
});

export const programs = {
  entryPoints,
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  logLevel: 'warning',
} satisfies BuildOptions;
