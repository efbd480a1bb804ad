import { shellWord } from '../../protocol/text.ts';
import { type News, newsText } from '../notifications/wording.ts';
import type { RunRow } from './schema.ts';
/** `text` is the question, the output or the error. */
export function runNews(
  event: 'approval_needed' | 'run_completed' | 'run_failed',
  { id: runId, processId }: RunRow,
  text: string,
  effectId?: string,
): News {
  const advice =
    event === 'approval_needed' && effectId
      ? `Approve with: bifrost task:post ${runId} ${shellWord(effectId)} --status ok`
      : `See: bifrost run:status ${runId}`;
  return { type: event, data: { text: newsText(processId, text, advice), run: { id: runId, effectId } } };
}
