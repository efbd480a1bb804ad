import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs from src/local/, or as part of a chunk in dist/node/: two levels down either way.
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const inPackage = (...path: string[]): string => join(ROOT, ...path);
