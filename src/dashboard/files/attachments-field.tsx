import './files.css';
import { Paperclip, X } from 'lucide-react';
import { useEffect, useEffectEvent, useId, useRef, useState } from 'react';
import { excess, freeName, sizeText } from '../../protocol/file-rules.ts';
import { Button } from '../ui/button.tsx';
import { Note, useError } from '../ui/field.tsx';
import { useForm } from '../ui/form.tsx';
import { type Entry, entriesIn, entryFor } from './uploads.ts';

/** It takes the files that are pasted or dropped anywhere in its form. */
export function AttachmentsField({ name }: { name: string }) {
  const noteId = useId();
  const picker = useRef<HTMLInputElement>(null);
  const { shown, edit } = useForm();
  const [refusal, setRefusal] = useState<string>();
  const error = useError(name, 'Attachments');
  const entries = entriesIn(shown[name]);

  function change(next: Entry[]) {
    const tooMuch = excess(next);
    setRefusal(tooMuch && `That was not attached: it ${tooMuch}`);
    if (!tooMuch) edit({ [name]: next.length > 0 ? JSON.stringify(next) : '' });
  }

  function add(files: Iterable<File>) {
    const next = [...entries];
    for (const file of files)
      next.push(
        entryFor(
          file,
          freeName(
            file.name,
            next.map((entry) => entry.name),
          ),
        ),
      );
    change(next);
  }

  const take = useEffectEvent((event: DragEvent | ClipboardEvent) => {
    const data = 'clipboardData' in event ? event.clipboardData : event.dataTransfer;
    if (!data?.types.includes('Files')) return;
    // Cells of a spreadsheet come as formatted text and as a picture of it, and the text is what is meant.
    if (event.type === 'paste' && ['text/plain', 'text/html'].every((type) => data.types.includes(type))) return;
    event.preventDefault();
    if (event.type !== 'dragover') add(data.files);
  });

  useEffect(() => {
    const gone = new AbortController();
    for (const type of ['paste', 'dragover', 'drop'] as const)
      picker.current?.form?.addEventListener(type, (event) => take(event), { signal: gone.signal });
    return () => gone.abort();
  }, []);

  return (
    <div className="field">
      <input type="hidden" name={name} value={shown[name] ?? ''} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          add(target.files ?? []);
          target.value = '';
        }}
      />
      <div className="cluster">
        <Button icon={Paperclip} aria-describedby={noteId} onClick={() => picker.current?.click()}>
          Attach files
        </Button>
        {entries.map((entry) => (
          <Button
            key={entry.name}
            icon={X}
            aria-label={`Remove ${entry.name}`}
            onClick={() => change(entries.filter((other) => other !== entry))}
          >
            <span className="attached-name">{entry.name}</span> {sizeText(entry.bytes)}
          </Button>
        ))}
      </div>
      <Note id={noteId} error={refusal ?? error} hint="Or paste or drop them here. Up to 10 MB." />
    </div>
  );
}
