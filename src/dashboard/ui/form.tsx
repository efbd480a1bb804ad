// Values go to the plane as they were typed. It checks them, and its messages are shown at their fields.
import './form.css';
import { useMutation } from '@tanstack/react-query';
import { createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';
import { randomKey } from '../../client/jobs.ts';
import { Problem, problem } from '../../protocol/problem.ts';
import { ActionButton } from './action-button.tsx';
import { Advice } from './advice.tsx';
import { Button } from './button.tsx';
import { useDraft, type Values } from './drafts.ts';
import { Notice } from './notice.tsx';
import { tapGuard } from './tap-guard.ts';
import { toast } from './toasts.tsx';

export type { Values };

export interface Submission {
  /** The fields that were edited. One that was cleared is null. */
  edited: Record<string, string | null>;
  /** The same until the form has been sent, since a lost answer looks like a failure. */
  idempotencyKey: string;
}

interface FormState {
  saved: Values;
  /** What the fields show: what is saved, with the edits laid over it. */
  shown: Values;
  edit: (typed: Record<string, string>) => void;
  errors: { field: string; message: string }[];
}

const FormContext = createContext<FormState>({ saved: {}, shown: {}, edit() {}, errors: [] });

export const useForm = () => use(FormContext);

/** To throw from `onSubmit`. The complaint goes on from the field's label: "needs a time." */
export function fieldError(field: string, complaint: string): Problem {
  const message = `${field} ${complaint}`;
  return problem('invalid_request', message, [{ field, message }]);
}

interface Props {
  /** Says what the form is about, such as `follow-up ID`. Text that was not sent is kept under it. */
  id: string;
  /** What the fields start from. Those that are not edited follow it when it changes. */
  saved?: Values;
  submit: string;
  look?: 'primary' | 'danger';
  /** Shows the fields, and no way to change them. */
  readOnly?: boolean;
  /** `values` has the fields that are in use and not blank. */
  onSubmit: (values: Values, submission: Submission) => Promise<unknown>;
  children: ReactNode;
}

function valuesOf(form: HTMLFormElement, shown: Values): Values {
  // A browser gives half a date as no date at all.
  const halfFilled = [...form.querySelectorAll('input')].find(({ validity }) => validity.badInput);
  if (halfFilled) throw fieldError(halfFilled.name, 'needs both a date and a time, or neither.');
  const texts = [...new FormData(form)].map(([name, value]) => [name, shown[name] || String(value)] as const);
  return Object.fromEntries(texts.filter(([, text]) => text.trim()));
}

export function Form({ id, saved = {}, submit, look = 'primary', readOnly, onSubmit, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const isSending = useRef(false);
  const draft = useDraft(id, saved);
  const [isResumed, setIsResumed] = useState(draft.isEdited);
  const [hasPlacedAll, setHasPlacedAll] = useState(false);
  const shown = { ...saved, ...draft.edits };

  async function send(element: HTMLFormElement) {
    const { idempotencyKey = randomKey(), edits } = draft;
    const edited = Object.fromEntries(Object.entries(edits).map(([name, text]) => [name, text.trim() ? text : null]));
    draft.setKey(idempotencyKey);
    try {
      await onSubmit(valuesOf(element, shown), { edited, idempotencyKey });
      startOver();
    } catch (error) {
      if (!(error instanceof Problem && error.code === 'idempotency_mismatch')) throw error;
      draft.setKey(undefined);
      throw new Error(`What you sent before this edit did arrive. To send this as well, choose ${submit} again.`);
    } finally {
      isSending.current = false;
    }
  }

  function startOver() {
    draft.discard();
    setIsResumed(false);
  }

  const { mutate, isPending, error } = useMutation({
    mutationFn: send,
    // The form may have been closed while it was being sent.
    onError: ({ message }, element) => element.isConnected || toast(message, 'bad'),
  });
  const errors = (error instanceof Problem && error.document.errors) || [];

  useEffect(() => {
    if (!error) return;
    const invalid = [...(form.current?.querySelectorAll<HTMLElement>('[aria-invalid=true]') ?? [])];
    for (const field of invalid) field.closest('details')?.setAttribute('open', '');
    invalid[0]?.focus();
    setHasPlacedAll(invalid.length > 0 && invalid.length >= errors.length);
  }, [error, errors.length]);

  return (
    <form
      ref={form}
      className="stack"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (!isSending.current) mutate(event.currentTarget);
        isSending.current = true;
      }}
      onKeyDown={({ key, ctrlKey, metaKey, repeat, currentTarget }) => {
        if (key === 'Enter' && (ctrlKey || metaKey) && !repeat) currentTarget.requestSubmit();
      }}
    >
      {isResumed && (
        <Notice action={<ActionButton action={startOver}>Start over</ActionButton>}>
          What you typed earlier is still here.
        </Notice>
      )}
      <fieldset className="stack" disabled={readOnly}>
        <FormContext value={{ saved, shown, edit: draft.edit, errors }}>{children}</FormContext>
      </fieldset>
      {!readOnly && (
        <div className="form-end">
          {error && !hasPlacedAll && (
            <Notice tone="bad">
              <Advice text={error.message} />
            </Notice>
          )}
          <Button type="submit" look={look} aria-busy={isPending} {...tapGuard}>
            {submit}
          </Button>
        </div>
      )}
    </form>
  );
}
