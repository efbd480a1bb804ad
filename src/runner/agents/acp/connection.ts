// The protocol's library on a turn's pipes. The runner splits and bounds the lines itself, as for every CLI.
import type { AnyMessage, ClientApp, ClientContext, InitializeResponse } from '@agentclientprotocol/sdk/unstable';
import { VERSION } from '../../../protocol/version.ts';
import type { Wire } from '../adapter.ts';

const PROTOCOL_VERSION = 1;

/** What answered is no agent that Bifrost can talk to. The message continues "it". */
export class NotAnAgent extends Error {}

export class Connection {
  readonly #readable: ReadableStream<AnyMessage>;
  #incoming?: ReadableStreamDefaultController<AnyMessage>;

  constructor(private readonly wire: Wire) {
    this.#readable = new ReadableStream({
      start: (controller) => {
        this.#incoming = controller;
      },
      cancel: () => {
        this.#incoming = undefined;
      },
    });
  }

  /** Takes a line of the agent's. One that is not JSON-RPC may be a log line, and is passed over. */
  receive(json: unknown): void {
    if ((json as AnyMessage).jsonrpc === '2.0') this.#incoming?.enqueue(json as AnyMessage);
  }

  /** The agent has exited. Requests that its remaining lines do not answer are rejected. */
  end(): void {
    this.#incoming?.close();
    this.#incoming = undefined;
  }

  /** The library is loaded only here, since most runs of `bifrost` have no use for it. */
  async open(withHandlers = (app: ClientApp) => app): Promise<{ agent: ClientContext; hello: InitializeResponse }> {
    const { client } = await import('@agentclientprotocol/sdk/unstable');
    const writable = new WritableStream<AnyMessage>({ write: (message) => this.wire.send(message) });
    const { agent } = withHandlers(client({ name: 'bifrost' })).connect({ readable: this.#readable, writable });
    const hello = await agent
      .request('initialize', {
        protocolVersion: PROTOCOL_VERSION,
        clientInfo: { name: 'bifrost', version: VERSION },
        clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
      })
      .catch((error) => {
        throw isRpcError(error) && error.code !== AUTH_REQUIRED
          ? new NotAnAgent(`answered the greeting with: ${error.message}`)
          : error;
      });
    if (hello?.protocolVersion === PROTOCOL_VERSION) return { agent, hello };
    throw new NotAnAgent(`speaks version ${JSON.stringify(hello?.protocolVersion)} of the protocol, and not 1`);
  }
}

export const AUTH_REQUIRED = -32_000;

/** An error that the agent answered with, as opposed to a connection that closed. */
export const isRpcError = (error: unknown): error is Error & { code: number; data?: unknown } =>
  error instanceof Error && 'code' in error && typeof error.code === 'number';

export const loadsSessions = ({ agentCapabilities: can }: InitializeResponse): boolean =>
  Boolean(can?.loadSession || can?.sessionCapabilities?.resume);
