// One attempt of a landing in a process of its own, which a test can kill. It prints the results.
import { Console } from 'node:console';
import { join } from 'node:path';
import { runLanding } from '../../../src/runner/changes/landing.ts';
import { Owner } from '../../../src/runner/owner/owner.ts';
import { endOrphans } from '../../../src/runner/process/orphans.ts';

const { assignment, landing, home, app } = JSON.parse(process.argv[2]);
const place = { home, startFolder: app, envFile: join(home, '.env') };
const owner = new Owner({ ...place, environment: process.env, shellByDefault: true, log: new Console(process.stderr) });
const stateFolder = join(home, 'runner');
await endOrphans(stateFolder);
let results = [];
const updater = { output() {}, record: ({ work }) => (results = work.results) };
const context = { owner, updater, stateFolder, now: Date.now, signal: new AbortController().signal };
const { error } = await runLanding(assignment, landing, context);
console.log(JSON.stringify({ results, error }));
