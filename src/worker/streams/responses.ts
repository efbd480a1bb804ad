import { logFormatter, type StreamEvent } from '../../protocol/output.ts';
import type { Positioned } from './log-cursor.ts';

/** Asks `source` for more only when the reader has taken what it had. */
function textStream<Item>(
  source: AsyncGenerator<Item>,
  format: (item: Item) => string | Uint8Array,
  close = () => {},
): ReadableStream {
  const encoder = new TextEncoder();
  return new ReadableStream(
    {
      async pull(controller) {
        try {
          const next = await source.next();
          if (!next.done) {
            const piece = format(next.value);
            return controller.enqueue(typeof piece === 'string' ? encoder.encode(piece) : piece);
          }
          controller.close();
          close();
        } catch (error) {
          close();
          throw error;
        }
      },
      cancel() {
        close();
        // It lets go of what it was reading.
        source.return(undefined).catch(() => {});
      },
    },
    { highWaterMark: 0 },
  );
}

/** Events, or bytes that are events already. */
export type StreamPiece = StreamEvent[] | Uint8Array;

export const asEvents = (pieces: Positioned[]): StreamEvent[] =>
  pieces.map(({ id, output }) => ({ event: 'output', id, data: output }));

function serverSent(events: StreamPiece): string | Uint8Array {
  if (events instanceof Uint8Array) return events;
  if (events.length === 0) return ':\n\n';
  return events
    .map(
      (event) =>
        `event: ${event.event}\n${'id' in event ? `id: ${event.id}\n` : ''}data: ${JSON.stringify(event.data)}\n\n`,
    )
    .join('');
}

export function eventStreamResponse(events: AsyncGenerator<StreamPiece>, close: () => void): Response {
  // Compression would hold events back until its buffer fills.
  const headers = { 'content-type': 'text/event-stream', 'content-encoding': 'identity' };
  return new Response(textStream(events, serverSent, close), { headers });
}

export const replayResponse = (log: AsyncGenerator<Positioned[]>): Response =>
  new Response(textStream(log, (pieces) => serverSent(asEvents(pieces))));

export function logResponse(log: AsyncGenerator<Positioned[]>): Response {
  const format = logFormatter();
  const body = textStream(log, (pieces) => pieces.map(({ output }) => format(output)).join(''));
  return new Response(body, { headers: { 'content-type': 'text/plain; charset=utf-8' } });
}
