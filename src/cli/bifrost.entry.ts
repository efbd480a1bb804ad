#!/usr/bin/env node
// No "am I the main module?" guard: it would be false under PM2, a wrapper or a symlink.
import { runProgram } from './program.ts';

await runProgram(process.argv.slice(2));
