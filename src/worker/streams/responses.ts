import { logFormatter, type StreamEvent } from '../../protocol/output.ts';
import type { Positioned } from './log-cursor.ts';

/** Asks `source` for more only when the reader has taken what it had. */
function textStream<Item>(
  source: AsyncGenerator<Item>,
  format: (item: Item) => string,
  close = () => {},
): ReadableStream {
  const encoder = new TextEncoder();
  return new ReadableStream(
    {
      async pull(controller) {
        try {
          const next = await source.next();
          if (!next.done) return controller.enqueue(encoder.encode(format(next.value)));
          controller.close();
          close();
        } catch (error) {
          close();
          throw error;
        }
      },
      cancel: close,
    },
    { highWaterMark: 0 },
  );
}

export const asEvents = (pieces: Positioned[]): StreamEvent[] =>
  pieces.map(({ id, output }) => ({ event: 'output', id, data: output }));

function serverSent(events: StreamEvent[]): string {
  if (events.length === 0) return ':\n\n';
  return events
    .map(
      (event) =>
        `event: ${event.event}\n${'id' in event ? `id: ${event.id}\n` : ''}data: ${JSON.stringify(event.data)}\n\n`,
    )
    .join('');
}

/** The runtime pipes `first` by itself, which takes none of the Worker's CPU. */
function joined(first: ReadableStream, second: ReadableStream, close: () => void): ReadableStream {
  const { readable, writable } = new IdentityTransformStream();
  first
    .pipeTo(writable, { preventClose: true })
    .then(() => second.pipeTo(writable))
    .catch(close);
  return readable;
}

/** `replay` is events that have been written out already, and goes first. */
export function eventStreamResponse(
  events: AsyncGenerator<StreamEvent[]>,
  close: () => void,
  replay?: ReadableStream | null,
): Response {
  // Compression would hold events back until its buffer fills.
  const headers = { 'content-type': 'text/event-stream', 'content-encoding': 'identity' };
  const body = textStream(events, serverSent, close);
  return new Response(replay ? joined(replay, body, close) : body, { headers });
}

export function logResponse(log: AsyncGenerator<Positioned[]>): Response {
  const format = logFormatter();
  const body = textStream(log, (pieces) => pieces.map(({ output }) => format(output)).join(''));
  return new Response(body, { headers: { 'content-type': 'text/plain; charset=utf-8' } });
}
