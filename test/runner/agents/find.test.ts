import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findBackends } from '../../../src/runner/agents/find.ts';
import { bench } from './bench.ts';

test('a CLI is found on PATH, but a set path is never replaced by a search', () => {
  const { folder, program } = bench();
  for (const name of ['claude', 'gemini']) symlinkSync(program(''), join(folder, name));
  expect(findBackends({ PATH: folder, GEMINI_PATH: '/opt/none' })).toEqual({
    found: { claude: join(folder, 'claude') },
    missing: {
      gemini: expect.stringContaining('not found at /opt/none (GEMINI_PATH)'),
      codex: expect.stringMatching(/not found on PATH.*CODEX_PATH.*@openai\/codex/),
    },
  });
});

test('a file that is not executable and a folder are told from a missing file, and ~ is the home folder', () => {
  const { folder, program } = bench();
  const plain = program('');
  chmodSync(plain, 0o644);
  symlinkSync(program(''), join(folder, 'mine'));
  expect(findBackends({ HOME: folder, CLAUDE_PATH: plain, GEMINI_PATH: folder, CODEX_PATH: ' ~/mine ' })).toEqual({
    found: { codex: join(folder, 'mine') },
    missing: { claude: expect.stringContaining(`chmod +x ${plain}`), gemini: expect.stringContaining('is a folder') },
  });
});
