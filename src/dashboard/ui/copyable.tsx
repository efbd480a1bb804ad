import './copyable.css';
import { Check, Copy } from 'lucide-react';
import { useRef, useState } from 'react';
import { Button } from './button.tsx';

export function Copyable({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<string>();

  async function copy() {
    // A page that came over plain HTTP has no clipboard, so there the text is selected for the user to copy.
    if (!navigator.clipboard) return getSelection()?.selectAllChildren(code.current as HTMLElement);
    await navigator.clipboard.writeText(text);
    setCopied(text);
  }

  return (
    <div className="copyable">
      <code ref={code}>{text}</code>
      <Button look="quiet" icon={copied === text ? Check : Copy} aria-label="Copy" onClick={copy} />
    </div>
  );
}
