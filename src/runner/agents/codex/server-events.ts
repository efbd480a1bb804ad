// The notifications of `codex app-server` that concern a turn.
import { z } from 'zod';
import { count, fieldsOf, listOf, words } from '../event-fields.ts';
import { OpenItem } from './approvals.ts';
import { Item } from './items.ts';

const Fault = z
  .object({ message: words, additionalDetails: words })
  .catch({ message: '', additionalDetails: '' })
  .transform(({ message, additionalDetails: more }) => (more ? `${message} (${more})` : message));

const Said = z.object({
  clientId: words,
  questions: listOf(z.object({ title: words, options: listOf(words) })),
});

const snakeCase = (name: unknown) => String(name).replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

const ServerItem = fieldsOf.transform((fields) => ({
  item: Item.parse({ ...fields, type: snakeCase(fields.type), aggregated_output: fields.aggregatedOutput }),
  open: OpenItem.parse(fields),
  ...Said.parse(fields),
}));
export type ServerItem = z.infer<typeof ServerItem>;

const of = <const Method extends string, Shape extends z.ZodRawShape>(methods: [Method, ...Method[]], shape: Shape) =>
  z.object({ method: z.enum(methods), params: z.object(shape) });

export const Notification = z.discriminatedUnion('method', [
  of(['item/started', 'item/completed'], { item: ServerItem }),
  of(['error'], { error: Fault }),
  of(['warning', 'configWarning', 'deprecationNotice'], { message: words, summary: words }),
  of(['serverRequest/resolved'], { requestId: z.union([z.string(), z.number()]) }),
  of(['thread/tokenUsage/updated'], {
    tokenUsage: z.object({ total: z.object({ inputTokens: count, cachedInputTokens: count, outputTokens: count }) }),
  }),
  of(['turn/completed'], { turn: z.object({ status: words, error: Fault }) }),
]);

/** What a reply says of a thread or a turn. */
export const Named = z.object({ id: words }).catch({ id: '' });

/** The tool that waits for its answers. */
export const InputRequest = z.object({
  questions: listOf(z.object({ id: words, question: words, options: listOf(z.object({ label: words })) })),
});
