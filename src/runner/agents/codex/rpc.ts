// The server speaks JSON-RPC without the `jsonrpc` field. Its messages are handled in order, as they are read.
import { z } from 'zod';
import type { Wire } from '../adapter.ts';
import { fieldsOf, words } from '../event-fields.ts';

const Message = z.object({
  id: z.union([z.string(), z.number()]).optional().catch(undefined),
  method: words,
  params: fieldsOf,
  result: fieldsOf,
  error: z.object({ message: words }).optional().catch(undefined),
});
export type Message = z.infer<typeof Message>;

const NO_SUCH_METHOD = -32601;

export class Rpc {
  #lastId = 0;
  readonly #awaited = new Map<Message['id'], (reply: Message) => void>();

  constructor(private readonly wire: Wire) {}

  call(method: string, params: object, onReply: (reply: Message) => void): void {
    this.#awaited.set(++this.#lastId, onReply);
    this.wire.send({ id: this.#lastId, method, params });
  }

  /** Without a result, the server is told that we do not know the method. */
  reply({ id, method }: Message, result?: object): void {
    const error = { code: NO_SUCH_METHOD, message: `Bifrost does not answer ${method}.` };
    this.wire.send(result ? { id, result } : { id, error });
  }

  /** Gives a request or a notification, and passes a reply on to its call. */
  read(json: unknown): Message | undefined {
    const message = Message.parse(json);
    if (message.method) return message;
    this.#awaited.get(message.id)?.(message);
    this.#awaited.delete(message.id);
  }
}
