import { useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import {
  NOTIFICATION_EVENTS,
  NOTIFICATION_FORMATS,
  type Target,
  type TargetRequest,
} from '../../protocol/notification.ts';
import { counted } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { Checkboxes, Select, TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { inWords } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { toast } from '../ui/toasts.tsx';
import { showSecret } from './secret.tsx';

const EVENT_WORDS = Object.fromEntries(NOTIFICATION_EVENTS.map((event) => [event, inWords(event)]));

function TargetForm({ target }: { target?: Target }) {
  async function save({ name, url, format, token, events }: Values) {
    const request = { name, url, format, token, events: events?.split(',') ?? [] } as TargetRequest;
    if (target) return client.notifications.change(target.id, request).then(closeDialog);
    const created = await client.notifications.create(request);
    if (created.format === 'webhook') showSecret(created.name, 'This secret signs its deliveries.', created.secret);
    else closeDialog();
  }
  return (
    <Form
      id={`target ${target?.id}`}
      saved={{ name: target?.name, format: target?.format, events: (target?.events ?? NOTIFICATION_EVENTS).join() }}
      submit="Save"
      onSubmit={save}
    >
      <TextField name="name" label="Name" placeholder="phone" />
      <TextField name="url" label="URL" type="url" placeholder={target ? 'Unchanged' : 'https://ntfy.sh/your-topic'} />
      <div className="fields">
        <Select name="format" label="Format" blank="By the URL" options={NOTIFICATION_FORMATS} />
        <TextField name="token" label="Bearer token" type="password" placeholder={target ? 'Unchanged' : 'None'} />
      </div>
      <Checkboxes name="events" label="Events" options={NOTIFICATION_EVENTS} words={EVENT_WORDS} />
    </Form>
  );
}

function TargetEntry({ target }: { target: Target }) {
  const { id, name, format, origin, backlog, lastError, lastDeliveredAt } = target;
  async function test() {
    const { error } = await client.notifications.test(id);
    toast(error ?? `A test message reached ${name}.`, error ? 'bad' : 'good');
  }
  const edit = () => showDialog(`Change ${name}`, <TargetForm target={target} />);
  const remove = () =>
    confirm('Remove', name, 'What waits to be sent to it is dropped.', () => client.notifications.remove(id));
  return (
    <li>
      <div className="entry-text">
        <strong>{name}</strong>
        <p className="muted">
          {format} at {origin}
          {lastDeliveredAt && (
            <>
              , last reached <Ago at={lastDeliveredAt} />
            </>
          )}
        </p>
        {lastError && (
          <p className="toned" data-tone="bad">
            {counted(backlog, 'message')} waiting. {lastError}
          </p>
        )}
      </div>
      <div className="cluster">
        <ActionButton action={test}>Test</ActionButton>
        <ActionButton look="quiet" icon={Pencil} aria-label={`Change ${name}`} action={edit} />
        <ActionButton look="quiet" icon={Trash2} aria-label={`Remove ${name}`} action={remove} />
      </div>
    </li>
  );
}

export function Targets() {
  const query = useQuery({ queryKey: ['notifications'], queryFn: client.notifications.list });
  const add = (
    <ActionButton icon={Plus} action={() => showDialog('New target', <TargetForm />)}>
      New target
    </ActionButton>
  );
  return (
    <Card title="Notifications" aside={add} flush>
      <Loaded query={query}>
        {(targets) =>
          targets.length > 0 ? (
            <ul className="entries">
              {targets.map((target) => (
                <TargetEntry key={target.id} target={target} />
              ))}
            </ul>
          ) : (
            <Empty title="Nobody is notified">
              Add ntfy, Slack, Discord or a webhook to hear when a job ends or needs you.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
