// What one turn leaves for the next turn of the same session.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Usage } from '../../protocol/job.ts';
import type { TurnRequest } from './turn.ts';

const SessionMemory = z.object({
  /** The figures as the CLI last reported them. */
  reported: Usage.optional(),
  /** A turn changed something and was cut short, so the turn that finishes its work need not change more. */
  unfinishedChanges: z.boolean().optional(),
});
export type SessionMemory = z.infer<typeof SessionMemory>;

const fileOf = ({ stateFolder, backend }: TurnRequest, sessionId: string) =>
  join(stateFolder, 'sessions', `${backend}-${encodeURIComponent(sessionId)}.json`);

export function recall(request: TurnRequest): SessionMemory {
  if (!request.resumeSessionId) return {};
  try {
    return SessionMemory.parse(JSON.parse(readFileSync(fileOf(request, request.resumeSessionId), 'utf8')));
  } catch {
    // The session began outside Bifrost.
    return {};
  }
}

export function remember(request: TurnRequest, sessionId: string, memory: SessionMemory): void {
  const file = fileOf(request, sessionId);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, JSON.stringify(memory));
  } catch {
    // A full disk must not cost the turn its result. The next turn's usage will then include this one's.
  }
}

/** Takes what earlier turns used out of the figures that are running totals. */
export function usageOfTurn(reported: Usage, earlier: Usage | undefined, totals: readonly (keyof Usage)[]): Usage {
  const usage = { ...reported };
  for (const figure of totals) {
    const [now, before] = [reported[figure], earlier?.[figure] ?? 0];
    // A total that fell was counted afresh.
    if (now !== null && now >= before) usage[figure] = Number((now - before).toFixed(9));
  }
  return usage;
}
