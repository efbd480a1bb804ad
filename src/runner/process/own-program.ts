import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

/** Node's arguments for the program `NAME.entry.ts`, which lies beside the module `callerUrl`. */
export function ownProgram(name: string, callerUrl: string): string[] {
  const beside = (file: string) => fileURLToPath(new URL(file, callerUrl));
  if (!callerUrl.endsWith('.ts')) return [beside(`${name}.js`)];
  // From the sources, as in tests, it needs the TypeScript loader.
  return ['--import', pathToFileURL(createRequire(callerUrl).resolve('tsx')).href, beside(`${name}.entry.ts`)];
}
