import type { ReactNode } from 'react';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { Card } from '../ui/card.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';

/** A field named `a.b` is part of the setting `a`. A setting whose fields are all blank is cleared. */
function changesIn(values: Values, data: FormData) {
  const changes: Record<string, unknown> = {};
  for (const name of data.keys()) {
    const [setting = '', part] = name.split('.');
    const value = values[name];
    if (value === undefined) changes[setting] ??= null;
    else changes[setting] = part ? { ...(changes[setting] as object), [part]: value } : value;
  }
  return changes;
}

interface Props {
  title: string;
  /** What its fields start from. They start again when somebody changes that. */
  saved: unknown;
  children: ReactNode;
}

export function SettingsCard({ title, saved, children }: Props) {
  const isAdmin = useIsAdmin();
  const fields = (
    <fieldset key={JSON.stringify(saved)} className="stack" disabled={!isAdmin}>
      {children}
    </fieldset>
  );
  async function save(values: Values, data: FormData) {
    await client.settings.update(changesIn(values, data));
    toast('Saved.');
  }
  return (
    <Card title={title} aside={!isAdmin && <span className="muted">An admin can change these</span>}>
      {isAdmin ? (
        <Form submit="Save" onSubmit={save}>
          {fields}
        </Form>
      ) : (
        fields
      )}
    </Card>
  );
}
