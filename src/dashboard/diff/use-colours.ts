import { useEffect, useState } from 'react';
import type { HunkTokens } from 'react-diff-view';
import type { FileDiff } from '../../protocol/patch.ts';
import ColoursWorker from './colours.worker.ts?worker';

let worker: Worker | undefined;

/** A file's syntax colours and the edits within its lines. Until they are there, its code is shown plain. */
export function useColours(file: FileDiff, isWanted: boolean): HunkTokens | undefined {
  const [coloured, setColoured] = useState<{ file: FileDiff; tokens: HunkTokens }>();
  useEffect(() => {
    if (!isWanted) return;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: tokens }) => setColoured({ file, tokens });
    worker ??= new ColoursWorker();
    worker.postMessage(file, [port2]);
    return () => port1.close();
  }, [file, isWanted]);
  return coloured?.file === file ? coloured.tokens : undefined;
}
