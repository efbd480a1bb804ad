import type { ReactNode } from 'react';
import type { Settings } from '../../protocol/plane-settings.ts';
import { cache } from '../plane/cache.ts';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { Card } from '../ui/card.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { toast } from '../ui/toasts.tsx';

/** A field named `a.b` is the part `b` of the setting `a`. */
const valuesOf = (settings: Settings): Values =>
  Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) =>
      typeof value === 'object'
        ? Object.entries(value).map(([part, inner]) => [`${name}.${part}`, String(inner)])
        : [[name, String(value)]],
    ),
  );

function changesIn(values: Values, edited: Submission['edited']) {
  const changes: Record<string, unknown> = {};
  for (const name of Object.keys(edited)) changes[name.split('.')[0] ?? ''] = null;
  for (const [name, value] of Object.entries(values)) {
    const [setting = '', part] = name.split('.');
    if (setting in changes) changes[setting] = part ? { ...(changes[setting] as object), [part]: value } : value;
  }
  return changes;
}

export function SettingsCard({
  title,
  settings,
  children,
}: {
  title: string;
  settings: Settings;
  children: ReactNode;
}) {
  const isAdmin = useIsAdmin();
  async function save(values: Values, { edited }: Submission) {
    cache.setQueryData(['settings'], await client.settings.update(changesIn(values, edited)));
    toast('Saved.');
  }
  return (
    <Card title={title} aside={!isAdmin && <span className="muted">An admin can change these</span>}>
      <Form id={`settings ${title}`} saved={valuesOf(settings)} submit="Save" readOnly={!isAdmin} onSubmit={save}>
        {children}
      </Form>
    </Card>
  );
}
