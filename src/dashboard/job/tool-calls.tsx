import './tool-calls.css';
import { ChevronRight } from 'lucide-react';
import { counted, cutMiddle } from '../../protocol/text.ts';
import { Excerpt } from '../ui/excerpt.tsx';
import type { ToolCall } from './transcript-blocks.ts';

const RESULT_CHARS = 100_000;

interface Props {
  calls: ToolCall[];
  isOpen: boolean;
  onToggle: () => void;
}

export function ToolCalls({ calls, isOpen, onToggle }: Props) {
  const only = calls.length === 1 ? calls[0] : undefined;
  return (
    <div className="tool-calls">
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <ChevronRight />
        <strong>{only?.tool ?? counted(calls.length, 'tool call')}</strong>
        <code className="one-line">
          {only?.input.slice(0, 200) ?? [...new Set(calls.map(({ tool }) => tool))].join(', ')}
        </code>
      </button>
      {isOpen &&
        calls.map(({ tool, input, result }, place) => (
          <div key={place} className="tool-call">
            <pre>
              <strong>{tool}</strong> {input}
            </pre>
            {result?.trim() && <Excerpt value={cutMiddle(result, RESULT_CHARS)} />}
          </div>
        ))}
    </div>
  );
}
