import './transcript.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDownToLine, ArrowUpToLine } from 'lucide-react';
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Job } from '../../protocol/job.ts';
import { isFinal } from '../../protocol/job-status.ts';
import { Button } from '../ui/button.tsx';
import { Card } from '../ui/card.tsx';
import { withoutEscapes } from '../ui/escapes.ts';
import { Excerpt } from '../ui/excerpt.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Notice } from '../ui/notice.tsx';
import { Empty, Loading } from '../ui/states.tsx';
import { MessageView, useMessages } from './messages.tsx';
import { ToolCalls } from './tool-calls.tsx';
import { type TextBlock, withMessages } from './transcript-blocks.ts';
import { useTranscript } from './use-transcript.ts';

const NEAR_END_PX = 40;

function Text({ block: { type, text }, isMarkdown }: { block: TextBlock; isMarkdown: boolean }) {
  if (!text.trim()) return null;
  if (type === 'text' && isMarkdown) return <Markdown text={withoutEscapes(text)} />;
  return <pre data-type={type}>{withoutEscapes(text)}</pre>;
}

function Silence({ job, hasEnded }: { job: Job; hasEnded: boolean }) {
  if (!isFinal(job.status)) return <Empty title="No output yet">It shows here as the agent writes it.</Empty>;
  if (!hasEnded) return <Loading />;
  if (!job.output) return <Empty title="No output">The job wrote nothing.</Empty>;
  return (
    <div className="card-body stack">
      <p className="muted">Its log is no longer kept. This is the output on its record.</p>
      <Excerpt value={job.output} />
    </div>
  );
}

export function Transcript({ job, title = 'Output' }: { job: Job; title?: string }) {
  const isMarkdown = job.backend !== 'shell';
  const { blocks: output, hasEnded, fault } = useTranscript(job.id, isMarkdown);
  const messages = useMessages(job);
  const blocks = useMemo(() => withMessages(output, messages), [output, messages]);
  const [unfolded, setUnfolded] = useState<Record<number, boolean>>({});
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const lastTop = useRef(0);
  const rows = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => {
      const block = blocks[index];
      return block && 'text' in block ? 32 + block.text.length / 4 : 42;
    },
    overscan: 3,
  });
  const height = rows.getTotalSize();

  function scrollTo(top: number) {
    follows.current = top > 0;
    scroller.current?.scrollTo({ top });
  }

  useLayoutEffect(() => {
    if (follows.current) scroller.current?.scrollTo({ top: height });
  }, [height]);

  // Only the reader scrolls up. Output that grows below the view does not end the following.
  function noteScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) follows.current = true;
    else if (scrollTop < lastTop.current) follows.current = false;
    lastTop.current = scrollTop;
  }

  function toggle(index: number) {
    follows.current = false;
    setUnfolded({ ...unfolded, [index]: !unfolded[index] });
  }

  function contentAt(index: number) {
    const block = blocks[index] as (typeof blocks)[number];
    if (block.type === 'message') return <MessageView job={job} message={block.message} />;
    if ('text' in block) return <Text block={block} isMarkdown={isMarkdown} />;
    return <ToolCalls calls={block.calls} isOpen={Boolean(unfolded[index])} onToggle={() => toggle(index)} />;
  }

  const aside = output.length > 0 && (
    <>
      <Button look="quiet" icon={ArrowUpToLine} aria-label="Go to the start" onClick={() => scrollTo(0)} />
      <Button look="quiet" icon={ArrowDownToLine} aria-label="Go to the end" onClick={() => scrollTo(height)} />
      <a href={`/api/remote-jobs/${job.id}/log`} target="_blank" rel="noreferrer">
        Plain log
      </a>
    </>
  );

  return (
    <Card title={title} aside={aside} flush>
      {fault && <Notice tone="warn">{fault} The output goes on from here when it is back.</Notice>}
      {output.length === 0 && <Silence job={job} hasEnded={hasEnded} />}
      <div
        ref={scroller}
        className="transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget }) => noteScroll(currentTarget)}
      >
        <div className="virtual" style={{ height }}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <div key={index} ref={rows.measureElement} data-index={index} style={{ top: start }}>
              {contentAt(index)}
            </div>
          ))}
        </div>
      </div>
    </Card>
  );
}
