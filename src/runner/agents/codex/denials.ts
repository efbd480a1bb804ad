// Codex prints no event for a call that its sandbox refused at once. Only its own record of the session has it.
import { closeSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseObject, words } from '../event-fields.ts';
import type { ToolCall } from '../tool-use.ts';
import type { Environment, TurnRequest } from '../turn.ts';
import { ownLevel } from './confinement.ts';
import { codexHome } from './home.ts';

const READ_BYTES = 8 * 2 ** 20;

export const SANDBOX_REFUSAL = /read-only file system|operation not permitted|permission denied(?! \(pub)|^bwrap: /im;

const Entry = z.object({
  payload: z.object({ type: words, call_id: words, name: words, arguments: words, output: words }),
});

export function recordEnding(threadId: string, environment: Environment): string {
  const sessions = join(codexHome(environment), 'sessions');
  const name = readdirSync(sessions, { recursive: true, encoding: 'utf8' }).find((file) =>
    file.endsWith(`${threadId}.jsonl`),
  );
  if (!name) return '';
  const file = openSync(join(sessions, name), 'r');
  try {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, READ_BYTES));
    readSync(file, bytes, { position: size - bytes.length });
    return bytes.toString();
  } finally {
    closeSync(file);
  }
}

function refusedInLastTurn(record: string): ToolCall[] {
  const lines = record.slice(Math.max(0, record.lastIndexOf('"type":"task_started"'))).split('\n');
  const entries = lines.flatMap((line) => Entry.safeParse(parseObject(line)).data?.payload ?? []);
  const calls = new Map(entries.filter(({ name }) => name).map((call) => [call.call_id, call]));
  return entries.flatMap(({ call_id, output }): ToolCall[] => {
    if (/^patch rejected(?! by user$)/.test(output)) return [{ name: 'apply_patch', subject: '', effect: 'edit' }];
    if (!/^Process exited with code [1-9]/m.test(output.slice(0, 200)) || !SANDBOX_REFUSAL.test(output)) return [];
    return [
      {
        name: 'shell',
        subject: String(JSON.parse(calls.get(call_id)?.arguments || '{}').cmd ?? ''),
        effect: 'command',
      },
    ];
  });
}

export function unreportedDenials(threadId: string | undefined, request: TurnRequest): ToolCall[] {
  if (ownLevel(request) === 'full' || !threadId) return [];
  try {
    return refusedInLastTurn(recordEnding(threadId, request.environment));
  } catch {
    // The record is Codex's own affair, and may move or change. The turn's result stands without it.
    return [];
  }
}
