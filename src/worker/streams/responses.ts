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

function serverSent(events: StreamEvent[]): string {
  if (events.length === 0) return ':\n\n';
  return events
    .map(
      (event) =>
        `event: ${event.event}\n${'id' in event ? `id: ${event.id}\n` : ''}data: ${JSON.stringify(event.data)}\n\n`,
    )
    .join('');
}

export function eventStreamResponse(events: AsyncGenerator<StreamEvent[]>, close: () => void): Response {
  // Compression would hold events back until its buffer fills.
  const headers = { 'content-type': 'text/event-stream', 'content-encoding': 'identity' };
  return new Response(textStream(events, serverSent, close), { headers });
}

export function logResponse(log: AsyncGenerator<Positioned[]>): Response {
  const format = logFormatter();
  const body = textStream(log, (pieces) => pieces.map(({ output }) => format(output)).join(''));
  return new Response(body, { headers: { 'content-type': 'text/plain; charset=utf-8' } });
}
