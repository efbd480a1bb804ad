// Writes docs/api-reference.md from the OpenAPI document.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { referencePage } from './reference-page.ts';

// Loaded by path, since the Worker's types cannot be checked together with Node's.
const worker = (file: string) => import(pathToFileURL(`src/worker/${file}`).href);
const [{ openApiDocument }, { ROUTES }] = await Promise.all([worker('http/openapi.ts'), worker('routes/index.ts')]);

writeFileSync('docs/api-reference.md', referencePage(openApiDocument(ROUTES)));
