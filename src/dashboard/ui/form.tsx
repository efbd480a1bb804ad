// Values go to the plane as they were typed. It checks them, and its messages are shown at their fields.
import './form.css';
import { useMutation } from '@tanstack/react-query';
import { createContext, type ReactNode, useEffect, useRef, useState } from 'react';
import { Problem } from '../../client/client.ts';
import { Advice } from './advice.tsx';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

/** The fields that are not blank, by name. */
export type Values = Record<string, string | undefined>;

export const FieldErrors = createContext<{ field: string; message: string }[]>([]);

interface Props {
  submit: string;
  look?: 'primary' | 'danger';
  onSubmit: (values: Values, data: FormData) => Promise<unknown>;
  children: ReactNode;
}

function valuesOf(data: FormData): Values {
  return Object.fromEntries(
    [...data].flatMap(([name, value]) => (String(value).trim() ? [[name, String(value)]] : [])),
  );
}

export function Form({ submit, look = 'primary', onSubmit, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const [hasPlacedAll, setHasPlacedAll] = useState(false);
  const { mutate, isPending, error } = useMutation({ mutationFn: (data: FormData) => onSubmit(valuesOf(data), data) });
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
        if (!isPending) mutate(new FormData(event.currentTarget));
      }}
      onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
        if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.requestSubmit();
      }}
    >
      <FieldErrors value={errors}>{children}</FieldErrors>
      <div className="form-end">
        {error && !hasPlacedAll && (
          <Notice tone="bad">
            <Advice text={error.message} />
          </Notice>
        )}
        <Button type="submit" look={look} aria-busy={isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
