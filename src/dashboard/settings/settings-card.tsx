import type { ReactNode } from 'react';
import type { Settings, SettingsChange } from '../../protocol/plane-settings.ts';
import { cache } from '../plane/cache.ts';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { Card } from '../ui/card.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { browserZone } from '../ui/format.ts';
import { toast } from '../ui/toasts.tsx';

/** A field named `a.b` is the part `b` of the setting `a`. */
const valuesOf = (settings: Settings): Values =>
  Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) =>
      typeof value === 'object'
        ? Object.entries(value).map(([part, inner]) => [`${name}.${part}`, String(inner)])
        : [[name, typeof value === 'boolean' ? (value ? 'on' : '') : String(value)]],
    ),
  );

/** A day that began at midnight UTC would surprise almost everyone. */
function zoneFor(values: Values, edited: Submission['edited']): SettingsChange {
  const hasDayCap = (fields: object) => Object.keys(fields).some((name) => name.startsWith('dayBudget'));
  const needsZone = !values.timeZone && ('timeZone' in edited || (hasDayCap(edited) && hasDayCap(values)));
  return needsZone ? { timeZone: browserZone } : {};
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
    const zone = zoneFor(values, edited);
    const ask = edited.ask ? { ask: true } : {};
    cache.setQueryData(['settings'], await client.settings.update({ ...edited, ...ask, ...zone }));
    toast(zone.timeZone ? `Saved. A day begins at midnight in ${zone.timeZone}.` : 'Saved.');
  }
  return (
    <Card title={title} aside={!isAdmin && <span className="muted">An admin can change these</span>}>
      <Form id={`settings ${title}`} saved={valuesOf(settings)} submit="Save" readOnly={!isAdmin} onSubmit={save}>
        {children}
      </Form>
    </Card>
  );
}
