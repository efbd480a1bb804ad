import type { ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { Client } from '../../client/client.ts';

interface Tool<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  inputSchema: Input;
  annotations: ToolAnnotations;
  run(client: Client, input: z.output<Input>, cancelled: AbortSignal): Promise<object>;
}

export const tool = <Input extends z.ZodObject>(definition: Tool<Input>): Tool => definition;

export const text = (description: string) => z.string().describe(description);
export const id = text("A job's id, a unique prefix of it, or its name.");
export const idempotencyKey = text('Repeating a call with the same key gives the first job, not a second.').optional();
export const READS = { readOnlyHint: true, openWorldHint: false };
