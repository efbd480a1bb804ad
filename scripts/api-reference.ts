// Writes docs/api-reference.md from the OpenAPI document.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { referencePage } from './reference-page.ts';

// Loaded by path, since the Worker's types cannot be checked together with Node's.
const worker = (file: string) => import(pathToFileURL(`src/worker/${file}`).href);
const [{ describeApi }, { FEATURES }] = await Promise.all([worker('http/app.ts'), worker('features.ts')]);

writeFileSync('docs/api-reference.md', referencePage(describeApi(FEATURES)));
