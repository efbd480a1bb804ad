import { backoffMs } from '../../client/backoff.ts';
import type { Exchange, LiveOutput, Reply } from '../../protocol/exchange.ts';
import type { PlaneAddress } from './address.ts';
import { postExchange } from './post.ts';
import { PlaneSocket, type SocketEvents } from './socket.ts';

const MAX_RECONNECT_MS = 5000;

export interface TransportEvents extends Pick<SocketEvents, 'pushed' | 'forecast'> {
  /** A socket has opened or been lost. Either way, orders may have been missed. */
  switched(): void;
}

/** Carries exchanges over a WebSocket while there is one, and as POSTs while there is none. */
export class Transport {
  private socket?: PlaneSocket;
  private socketFailures = 0;
  private reconnectAt = 0;

  constructor(
    private readonly address: PlaneAddress,
    private readonly runner: string,
    private readonly events: TransportEvents,
  ) {}

  get isPolling(): boolean {
    return !this.socket?.isOpen;
  }

  async exchange(exchange: Exchange, signal: AbortSignal): Promise<Reply> {
    if (!this.socket?.isOpen) return postExchange(this.address, exchange, signal);
    const reply = await this.socket.exchange(exchange, signal);
    this.socketFailures = 0;
    return reply;
  }

  sendLive(live: LiveOutput): boolean {
    return this.socket?.sendLive(live) ?? false;
  }

  /** Opens a socket, unless there is one or the last one failed a moment ago. */
  connect(pingMs: number): void {
    if (this.socket || performance.now() < this.reconnectAt) return;
    this.socket = new PlaneSocket(this.address, this.runner, pingMs, {
      opened: this.events.switched,
      pushed: this.events.pushed,
      forecast: this.events.forecast,
      closed: (wasOpen) => {
        this.socket = undefined;
        // The first loss, as at a deploy, is made good at once.
        this.reconnectAt = this.socketFailures && performance.now() + backoffMs(this.socketFailures, MAX_RECONNECT_MS);
        this.socketFailures++;
        if (wasOpen) this.events.switched();
      },
    });
  }

  disconnect(): void {
    this.socket?.end();
  }
}
