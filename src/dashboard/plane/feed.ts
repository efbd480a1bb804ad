// The socket on which the plane pushes its news. An open tab sends only pings, which do not wake the coordinator.
import { pause } from '../../client/transport.ts';
import { FEED_PATH } from '../../protocol/feed.ts';
import { client } from './client.ts';
import { hearNews, readEverythingAgain } from './news.ts';
import { leaveIfRefused } from './sign-in.ts';
import { createStore } from './store.ts';

const PING_MS = 20_000;
const PONG_MS = 8000;
const MAX_DELAY_MS = 8000;

export const connection = createStore<'connecting' | 'live' | 'lost'>('connecting');

/** Resolves when the socket has closed or fallen silent, with whether it ever opened. */
function listen(signal: AbortSignal): Promise<boolean> {
  const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + FEED_PATH);
  const ended = new AbortController();
  const end = () => ended.abort();
  const untilEnd = { signal: ended.signal };
  let hasOpened = false;
  let deadline: number | undefined = setTimeout(end, PONG_MS);

  function heard() {
    clearTimeout(deadline);
    deadline = undefined;
  }

  function ping() {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send('ping');
    deadline ??= setTimeout(end, PONG_MS);
  }

  function opened() {
    heard();
    hasOpened = true;
    connection.set('live');
    readEverythingAgain();
  }

  function received({ data }: MessageEvent<string>) {
    heard();
    const message = data === 'pong' ? undefined : JSON.parse(data);
    if (message?.type === 'news') hearNews(message);
  }

  const pings = setInterval(ping, PING_MS);
  socket.addEventListener('open', opened, untilEnd);
  socket.addEventListener('message', received, untilEnd);
  socket.addEventListener('close', end, untilEnd);
  signal.addEventListener('abort', end, untilEnd);
  // A phone that wakes may hold a socket that died while it slept.
  document.addEventListener('visibilitychange', ping, untilEnd);

  return new Promise((resolve) =>
    ended.signal.addEventListener('abort', () => {
      heard();
      clearInterval(pings);
      socket.close();
      resolve(hasOpened);
    }),
  );
}

/** Keeps the socket open until `signal` aborts. */
export async function followFeed(signal: AbortSignal): Promise<void> {
  signal.addEventListener('abort', () => connection.set('connecting'));
  for (let failures = 0; !signal.aborted; failures++) {
    if (await listen(signal)) failures = 0;
    else if (!signal.aborted) {
      connection.set('lost');
      // A browser does not tell why a socket was refused.
      await client.sessions.current().catch(leaveIfRefused);
    }
    await pause(Math.min(250 * 2 ** failures, MAX_DELAY_MS) * (1 - Math.random() / 2));
  }
}
