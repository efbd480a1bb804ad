import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readOptionalText } from '../../files.ts';
import { parseObject } from '../event-fields.ts';
import type { Environment } from '../turn.ts';

/** A message that joined a turn is an attachment. Other entries tell of one that was only queued. */
const isForTheModel = (line: string) => ['user', 'attachment'].includes(String(parseObject(line)?.type));

export function sessionHolds(sessionId: string, { CLAUDE_CONFIG_DIR, HOME = homedir() }: Environment): string {
  const projects = join(CLAUDE_CONFIG_DIR ?? join(HOME, '.claude'), 'projects');
  return readdirSync(projects)
    .flatMap((project) => readOptionalText(join(projects, project, `${sessionId}.jsonl`))?.split('\n') ?? [])
    .filter(isForTheModel)
    .join('\n');
}
