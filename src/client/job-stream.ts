import type { EventSourceMessage } from 'eventsource-parser';
import type { StreamEvent } from '../protocol/output.ts';
import { backoffMs } from './backoff.ts';
import { isTransient, networkFault } from './faults.ts';
import { pause, type Transport } from './transport.ts';

export interface StreamOptions {
  signal?: AbortSignal;
  /** Starts after this event, and not at the beginning. */
  lastEventId?: string;
  /** A connection that is silent for this long is taken for dead. The plane sends a comment every 15 s. */
  silenceMs?: number;
  /** Called once for each outage, when a try to connect again has failed. */
  onOutage?: (error: Error) => void;
}

/** Asking a plane that is away costs nothing. */
const MAX_OUTAGE_DELAY_MS = 3000;
/** Each stream that opens reads the database, and a day's reads are limited. One that lasts this long is sound. */
const MAX_IDLE_DELAY_MS = 30_000;

/** One connection's messages, until it ends, breaks or falls silent. */
async function* messagesOf(body: ReadableStream<Uint8Array>, url: string, silenceMs: number) {
  // Loaded here, so that a program that never streams starts sooner.
  const { createParser } = await import('eventsource-parser');
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => parsed.push(message) });
  const decoder = new TextDecoder();
  const reader = body.getReader();
  const close = () => reader.cancel().catch(() => {});
  try {
    while (true) {
      // Timed around the read alone, so that a slow consumer is not taken for a silent plane.
      const timer = setTimeout(close, silenceMs);
      const { done, value } = await reader
        .read()
        .catch((error) => Promise.reject(networkFault(url, error)))
        .finally(() => clearTimeout(timer));
      if (done) return;
      parser.feed(decoder.decode(value, { stream: true }));
      yield* parsed.splice(0);
    }
  } finally {
    await close();
  }
}

/**
 * A job's events, each once and in order, up to `end`. If the plane cannot be reached at first this throws, as any
 * request does. From then on it connects again for as long as it takes.
 */
export async function* streamEvents(
  transport: Transport,
  path: string,
  { signal, lastEventId, silenceMs = 40_000, onOutage }: StreamOptions = {},
): AsyncGenerator<StreamEvent, void> {
  const connect = () =>
    transport.events(path, { signal, headers: lastEventId ? { 'last-event-id': lastEventId } : undefined });

  async function reconnect(fruitless: number): Promise<ReadableStream<Uint8Array>> {
    await pause(backoffMs(fruitless, MAX_IDLE_DELAY_MS), signal);
    for (let failures = 1; ; failures++) {
      try {
        return await connect();
      } catch (error) {
        if (!isTransient(error)) throw error;
        if (failures === 1) onOutage?.(error as Error);
        await pause(backoffMs(fruitless + failures, MAX_OUTAGE_DELAY_MS), signal);
      }
    }
  }

  let body = await transport.retrying(connect, { repeatable: true, signal });
  for (let fruitless = 0; ; body = await reconnect(++fruitless)) {
    const [openedAt, openedAfter] = [Date.now(), lastEventId];
    try {
      for await (const { event, id, data } of messagesOf(body, transport.url, silenceMs)) {
        lastEventId = id ?? lastEventId;
        // A newer plane may send kinds of event that this client does not know.
        if (event !== 'output' && event !== 'status' && event !== 'end') continue;
        yield { event, ...(id && { id }), data: JSON.parse(data) } as StreamEvent;
        if (event === 'end') return;
      }
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    if (lastEventId !== openedAfter || Date.now() - openedAt > MAX_IDLE_DELAY_MS) fruitless = 0;
  }
}
