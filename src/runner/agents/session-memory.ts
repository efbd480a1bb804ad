// What one turn leaves for the next turn of the same session.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Usage } from '../../protocol/job.ts';
import { pruneFolder } from '../prune.ts';
import type { TurnRequest } from './turn.ts';

const SessionMemory = z.object({
  /** The figures as the CLI last reported them. */
  reported: Usage.optional(),
  /** Absent after a turn that gave no result, whose replies have been counted already. */
  sessionTokens: Usage.omit({ costUsd: true }).optional(),
  /** A turn changed something and was cut short, so the turn that finishes its work need not change more. */
  unfinishedChanges: z.boolean().optional(),
});
export type SessionMemory = z.infer<typeof SessionMemory>;

/** Since a session's last turn. No limit lasts as long. */
const KEEP_MS = 90 * 24 * 3600 * 1000;

const sessionsFolder = (stateFolder: string) => join(stateFolder, 'sessions');

export const pruneSessions = (stateFolder: string, now: number): Promise<void> =>
  pruneFolder(sessionsFolder(stateFolder), now - KEEP_MS);

const fileOf = ({ stateFolder, backend }: TurnRequest, sessionId: string) =>
  join(sessionsFolder(stateFolder), `${backend}-${encodeURIComponent(sessionId)}.json`);

/** Undefined for a new session. */
export function recall(request: TurnRequest): SessionMemory | undefined {
  if (!request.resumeSessionId) return undefined;
  try {
    return SessionMemory.parse(JSON.parse(readFileSync(fileOf(request, request.resumeSessionId), 'utf8')));
  } catch {
    // The session began outside Bifrost, or long ago.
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
