import type { Job } from '../../protocol/job.ts';
import { Markdown } from '../ui/markdown.tsx';
import { appendOutput, type TextBlock } from './transcript-blocks.ts';

/** All of an agent's closing message, in blocks that are each quick to parse. */
export function LastMessage({ job: { lastMessage } }: { job: Job }) {
  const blocks: TextBlock[] = [];
  if (lastMessage) appendOutput(blocks, { type: 'text', text: lastMessage }, true);
  return blocks.map(({ text }, place) => <Markdown key={place} text={text} />);
}
