#!/usr/bin/env node
// No "am I the main module?" guard: it would be false under PM2, a wrapper or a symlink.
import { isTooOld, NODE_FIX } from './doctor/node-version.ts';

if (isTooOld(process.version)) {
  console.error(`error: Node ${process.version} is too old for Bifrost. ${NODE_FIX}`);
  process.exit(1);
}
// Imported only now, since an old Node cannot even load it.
const { runProgram } = await import('./program.ts');
await runProgram(process.argv.slice(2));
