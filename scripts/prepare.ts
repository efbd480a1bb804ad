// npm runs this on an install, and also on the first `npx bifrost`, which should not wait for a second build.
import { existsSync } from 'node:fs';
import { execa } from 'execa';

const isBuiltAlready = process.env.npm_command === 'exec' && existsSync('dist/node/bifrost.js');
if (!isBuiltAlready) await execa({ stdio: 'inherit' })`npm run build`;
