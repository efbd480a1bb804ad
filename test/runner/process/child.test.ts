import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { runChild } from '../../../src/runner/process/child.ts';
import { scratchFolders } from '../scratch.ts';

test('a child that exits by itself leaves no listener on its signal', async () => {
  const { folder, stateFolder } = scratchFolders('folder', 'stateFolder');
  const stop = new AbortController().signal;
  const program = { file: '/bin/sh', args: ['-c', 'exit 3'], environment: {}, stdin: '' };
  const exit = await runChild({ ...program, folder, stateFolder, stop, onExit() {}, onStdout() {}, onStderr() {} });
  expect([exit.code, getEventListeners(stop, 'abort')]).toEqual([3, []]);
});
