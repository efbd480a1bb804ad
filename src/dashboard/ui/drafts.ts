// What has been typed into each form and not yet sent. It outlives the form, so Esc and Back lose nothing.
// It may hold a token, so it stays in memory, and the browser asks before the tab leaves a form that has one.
import { useEffect } from 'react';
import { createStore } from '../plane/store.ts';

/** Texts by the names of their fields. */
export type Values = Record<string, string | undefined>;

interface Draft {
  /** The fields that differ from what is saved. */
  edits: Record<string, string>;
  /** From the first try to send it. */
  idempotencyKey?: string;
}

const BLANK: Draft = { edits: {} };

const drafts = createStore<Record<string, Draft | undefined>>({});

export function useDraft(formId: string, saved: Values) {
  const draft = drafts.use()[formId] ?? BLANK;
  const latest = () => drafts.get()[formId] ?? BLANK;
  const amend = (part: Partial<Draft>) => drafts.set({ ...drafts.get(), [formId]: { ...latest(), ...part } });
  const isEdited = Object.keys(draft.edits).length > 0;

  useEffect(() => {
    if (!isEdited) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  }, [isEdited]);

  return {
    ...draft,
    isEdited,
    edit(typed: Record<string, string>) {
      const all = Object.entries({ ...latest().edits, ...typed });
      amend({ edits: Object.fromEntries(all.filter(([name, text]) => text !== (saved[name] ?? ''))) });
    },
    setKey: (idempotencyKey: string | undefined) => amend({ idempotencyKey }),
    discard: () => drafts.set({ ...drafts.get(), [formId]: undefined }),
  };
}
