import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bundle } from '../../../src/runner/runs/process/bundle.ts';
import { scratchFolders } from '../scratch.ts';

test('a file in Latin-1 that a process imports is refused by its name and line', async () => {
  const { base } = scratchFolders();
  const entry = join(base, 'process.js');
  writeFileSync(entry, "export * from './words.js';");
  writeFileSync(join(base, 'words.js'), "\nexport const place = 'café';", 'latin1');
  await expect(bundle({ entry, bundleFile: join(base, 'bundle.mjs') })).rejects.toThrow(
    /words.js is not UTF-8 text: line 2 .*Latin-1/,
  );
});
