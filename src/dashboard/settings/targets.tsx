import { useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import {
  NOTIFICATION_EVENTS,
  NOTIFICATION_FORMATS,
  type Target,
  type TargetChange,
  type TargetRequest,
} from '../../protocol/notification.ts';
import { counted } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { Checkbox, Checkboxes, Select, TextField } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { inWords } from '../ui/format.ts';
import { showSecret } from '../ui/secret.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { toast } from '../ui/toasts.tsx';

const EVENT_WORDS = Object.fromEntries(NOTIFICATION_EVENTS.map((event) => [event, inWords(event)]));

const listed = (events: string | undefined) => events?.split(',') ?? [];

function TargetForm({ target }: { target?: Target }) {
  const saved = { name: target?.name, format: target?.format, events: (target?.events ?? NOTIFICATION_EVENTS).join() };

  async function create({ name, url, format, token, events }: Values) {
    const created = await client.notifications.create({
      name,
      url,
      format,
      token,
      events: listed(events),
    } as TargetRequest);
    if (created.format === 'webhook') showSecret(created.name, 'This secret signs its deliveries.', created.secret);
    else closeDialog();
  }

  async function change({ name = '', url, format, token, removesToken, events }: Values, { edited }: Submission) {
    const changes = {
      ...('name' in edited && { name }),
      ...('format' in edited && { format }),
      ...('events' in edited && { events: listed(events) }),
      ...(url && { url, sameReceiver: true }),
      token: token ?? (removesToken && ''),
    };
    await client.notifications.change(target?.id ?? '', changes as TargetChange);
    closeDialog();
  }

  return (
    <Form id={`target ${target?.id ?? 'new'}`} saved={saved} submit="Save" onSubmit={target ? change : create}>
      <TextField name="name" label="Name" placeholder="phone" />
      <TextField name="url" label="URL" type="url" placeholder={target ? 'Unchanged' : 'https://ntfy.sh/your-topic'} />
      <div className="fields">
        <Select name="format" label="Format" blank={target ? undefined : 'By the URL'} options={NOTIFICATION_FORMATS} />
        <TextField
          name="token"
          label="Bearer token"
          type="password"
          placeholder={target?.hasToken ? 'Unchanged' : 'None'}
          hint={target?.hasToken && 'It is sent to a new URL too.'}
        />
      </div>
      {target?.hasToken && <Checkbox name="removesToken" label="Remove the token" />}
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
