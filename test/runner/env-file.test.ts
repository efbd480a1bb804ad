import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readEnvFile } from '../../src/runner/env-file.ts';
import { scratchFolders } from './scratch.ts';

function saved(content) {
  const path = join(scratchFolders().base, '.env');
  writeFileSync(path, content);
  return path;
}

test.each([
  ['plainly', 'A=1\nB=two words\n'],
  ['with a BOM and CRLF', '\uFEFFA=1\r\nB=two words\r\n'],
  ['as a shell script', '# keys\nexport A="1"\n\nexport B=\'two words\' # mine'],
  ['with spaces and a blank value', ' A = 1 \nB=two words\nC=\n'],
])('a file saved %s gives the same variables', (_, content) => {
  expect(readEnvFile(saved(content))).toEqual({ A: '1', B: 'two words' });
});

test('a missing file, or a virtual environment of that name, gives no variables', () => {
  const path = join(scratchFolders().base, '.env');
  expect(readEnvFile(path)).toEqual({});
  mkdirSync(path);
  expect(readEnvFile(path)).toEqual({});
});

test('a UTF-16 file is named, not read as empty', () => {
  expect(() => readEnvFile(saved(Buffer.from('\uFEFFA=1\r\n', 'utf16le')))).toThrow(/Save it again as UTF-8/);
});

test('Latin-1 is let be in a comment, and refused in a value', () => {
  expect(readEnvFile(saved(Buffer.from('# café\nA=1 # über\n', 'latin1')))).toEqual({ A: '1' });
  expect(() => readEnvFile(saved(Buffer.from('A=1\nB=café\n', 'latin1')))).toThrow(/line 2 is in another encoding/);
});
