import { useEffect, useState } from 'react';
import { pause } from '../../client/transport.ts';
import { client } from '../plane/client.ts';
import { appendOutput, type Block } from './transcript-blocks.ts';

const PAINT_MS = 100;
/** The longest that a replay may keep the page from its user. */
const WORK_MS = 20;
const RETRY_MS = 3000;

export interface Transcript {
  blocks: Block[];
  hasEnded: boolean;
  /** Why the stream is broken just now. */
  fault?: string;
}

/** Follows a job's output, and gives the function that stops that. */
function follow(id: string, isMarkdown: boolean, show: (transcript: Transcript) => void): () => void {
  const transcript: Transcript = { blocks: [], hasEnded: false };
  let lastEventId: string | undefined;
  let reading = new AbortController();
  let painting: number | undefined;

  function paintSoon(fault?: Error) {
    transcript.fault = fault?.message;
    painting ??= setTimeout(() => {
      painting = undefined;
      show({ ...transcript, blocks: [...transcript.blocks] });
    }, PAINT_MS);
  }

  async function read(signal: AbortSignal) {
    let restedAt = performance.now();
    for await (const message of client.jobs.stream(id, { signal, lastEventId, onOutage: paintSoon })) {
      if (signal.aborted) return;
      if (message.event === 'output') {
        appendOutput(transcript.blocks, message.data, isMarkdown);
        lastEventId = message.id;
      }
      transcript.hasEnded = message.event === 'end';
      paintSoon();
      if (performance.now() - restedAt < WORK_MS) continue;
      await pause(0);
      restedAt = performance.now();
    }
  }

  // A hidden tab lets go of its stream: over plain HTTP a browser has only six connections to the plane.
  async function readWhileShown() {
    reading.abort();
    reading = new AbortController();
    const { signal } = reading;
    while (!document.hidden && !transcript.hasEnded && !signal.aborted) {
      await read(signal).catch((error) => {
        if (!signal.aborted) paintSoon(error);
        return pause(RETRY_MS);
      });
    }
  }

  void readWhileShown();
  document.addEventListener('visibilitychange', readWhileShown);
  return () => {
    document.removeEventListener('visibilitychange', readWhileShown);
    reading.abort();
    clearTimeout(painting);
  };
}

export function useTranscript(id: string, isMarkdown: boolean): Transcript {
  const [transcript, setTranscript] = useState<Transcript>({ blocks: [], hasEnded: false });
  useEffect(() => follow(id, isMarkdown, setTranscript), [id, isMarkdown]);
  return transcript;
}
