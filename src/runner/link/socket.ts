import { WebSocket } from 'ws';
import { networkFault } from '../../client/faults.ts';
import {
  type Exchange,
  type Forecast,
  type LiveOutput,
  type Orders,
  type PlaneMessage,
  type Reply,
  SOCKET_PATH,
} from '../../protocol/exchange.ts';
import { Problem } from '../../protocol/problem.ts';
import type { PlaneAddress } from './address.ts';
import { type Trouble, troubleOf } from './trouble.ts';

const HANDSHAKE_MS = 10_000;
const MIN_PONG_WAIT_MS = 2000;
/** Live output is a courtesy, as the next block repeats it. It must not pile up behind a slow network. */
const MAX_BUFFERED_BYTES = 256_000;

export interface SocketEvents {
  opened(): void;
  /** Also when it never opened. */
  closed(wasOpen: boolean): void;
  pushed(orders: Orders): void;
  forecast(forecast: Forecast): void;
}

/** One WebSocket to the plane, from its handshake to its end. */
export class PlaneSocket {
  private readonly socket: WebSocket;
  private awaited?: { id: number; resolve(reply: Reply): void; reject(trouble: Trouble): void };
  private pinger?: NodeJS.Timeout;
  private unansweredPings = 0;

  constructor(
    private readonly address: PlaneAddress,
    runner: string,
    private readonly pingMs: number,
    private readonly events: SocketEvents,
  ) {
    const url = `${address.url.replace(/^http/, 'ws')}${SOCKET_PATH}?runner=${encodeURIComponent(runner)}`;
    this.socket = new WebSocket(url, {
      headers: address.headers,
      agent: address.tunnel,
      handshakeTimeout: HANDSHAKE_MS,
      perMessageDeflate: false,
    });
    this.socket.on('open', () => {
      this.pinger = setInterval(() => this.ping(), pingMs);
      events.opened();
    });
    this.socket.on('message', (data) => this.receive(data.toString()));
    // `close` follows every error, and the POST that takes over says what is wrong.
    this.socket.on('error', () => {});
    this.socket.on('close', () => {
      clearInterval(this.pinger);
      this.awaited?.reject(troubleOf(address.url, networkFault(address.url, new Error('the connection was lost'))));
      events.closed(this.pinger !== undefined);
    });
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** Rejects with a `Trouble`. The signal ends the socket too: one that gives no answer is of no use. */
  async exchange(exchange: Exchange, signal: AbortSignal): Promise<Reply> {
    const end = () => this.end();
    signal.addEventListener('abort', end);
    try {
      return await new Promise((resolve, reject) => {
        this.awaited = { id: exchange.id, resolve, reject };
        this.socket.send(JSON.stringify({ ...exchange, pings: true }));
      });
    } finally {
      this.awaited = undefined;
      signal.removeEventListener('abort', end);
    }
  }

  /** False if it was not sent. */
  sendLive(live: LiveOutput): boolean {
    if (!this.isOpen || this.socket.bufferedAmount > MAX_BUFFERED_BYTES) return false;
    this.socket.send(JSON.stringify(live));
    return true;
  }

  end(): void {
    this.socket.terminate();
  }

  private ping(): void {
    // An exchange has its own time limit, and a large one would hold the ping up.
    if (this.awaited) return;
    if (this.unansweredPings++ * this.pingMs >= MIN_PONG_WAIT_MS) this.end();
    else this.socket.send('ping');
  }

  private receive(text: string): void {
    this.unansweredPings = 0;
    if (text === 'pong') return;
    let message: PlaneMessage | null;
    try {
      message = JSON.parse(text);
    } catch {
      this.end();
      return;
    }
    const { awaited } = this;
    if (message?.type === 'push') this.events.pushed(message);
    if (message?.type === 'forecast') this.events.forecast(message);
    if (message?.type === 'reply' && message.replyTo === awaited?.id) awaited.resolve(message);
    if (message?.type === 'refusal' && awaited && (message.replyTo ?? awaited.id) === awaited.id) {
      awaited.reject(troubleOf(this.address.url, new Problem(message.problem)));
    }
  }
}
