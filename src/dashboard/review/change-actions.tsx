import {
  ArchiveRestore,
  Ban,
  ChevronLeft,
  ChevronRight,
  GitMerge,
  MessageSquareReply,
  Settings2,
  Trash2,
} from 'lucide-react';
import { Fragment, useState } from 'react';
import { Link } from 'wouter';
import type { Change, ChangeDetail } from '../../protocol/change.ts';
import { counted } from '../../protocol/text.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextArea } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { isIdle } from './change-state.ts';
import { askToLand } from './land-dialog.tsx';

function askToRevise({ id, unsentComments }: Change): void {
  const revise = ({ prompt }: Values, once: Submission) =>
    client.changes.revise(id, { prompt }, once).then(closeDialog);
  const sent = unsentComments > 0 ? `${counted(unsentComments, 'comment')} with the code, and ` : '';
  showDialog(
    'Revise the change',
    <Form id={`revise ${id}`} submit="Send" onSubmit={revise}>
      <TextArea name="prompt" label="Message" hint={`The agent gets ${sent}this message, in the same session.`} />
    </Form>,
  );
}

function Decisions({ change }: { change: Change }) {
  const { id, state, unsentComments } = change;
  if (state === 'landing') {
    return (
      <ActionButton icon={Ban} action={() => client.changes.cancelLanding(id)}>
        Cancel the landing
      </ActionButton>
    );
  }
  if (state === 'discarded') {
    return (
      <ActionButton icon={ArchiveRestore} aria-keyshortcuts="Shift+U" action={() => client.changes.restore(id)}>
        Restore
      </ActionButton>
    );
  }
  if (!isIdle(change)) return null;
  return (
    <>
      <ActionButton look="danger" icon={Trash2} aria-keyshortcuts="Shift+D" action={() => client.changes.discard(id)}>
        Discard
      </ActionButton>
      <ActionButton icon={MessageSquareReply} aria-keyshortcuts="R" action={() => askToRevise(change)}>
        Revise{unsentComments > 0 && ` (${unsentComments})`}
      </ActionButton>
      <ActionButton
        look="primary"
        icon={GitMerge}
        aria-keyshortcuts="Shift+L"
        action={() => client.changes.landMany({ ids: [id] })}
      >
        Land
      </ActionButton>
      <ActionButton look="quiet" icon={Settings2} aria-label="Land with options" action={() => askToLand([change])} />
    </>
  );
}

/** The walk keeps the order that it had when this change was opened, which landing or discarding it would upset. */
function useNeighbours(id: string, open: Change[]) {
  const [order] = useState(() => open.map((change) => change.id));
  const place = order.indexOf(id);
  const waiting = open.filter((change) => change.state === 'open' && change.id !== id).map((change) => change.id);
  const later = [...order.slice(place + 1), ...waiting.filter((other) => !order.includes(other))];
  return {
    position: place >= 0 && `${place + 1} of ${order.length}`,
    previous: order[place - 1],
    next: later.find((other) => waiting.includes(other)),
  };
}

export function ChangeActions({ change, open }: { change: ChangeDetail; open: Change[] }) {
  const { position, previous, next } = useNeighbours(change.id, open);
  return (
    <section className="change-actions" aria-label="Decide">
      {previous && (
        <Link
          href={`/review/${previous}`}
          className="button"
          data-look="quiet"
          aria-label="Previous"
          aria-keyshortcuts="P"
        >
          <ChevronLeft />
        </Link>
      )}
      <span className="muted">{position}</span>
      {/* New buttons for new work, so that a tap which was aimed at the old is not taken. */}
      <Fragment key={`${change.state} ${change.commit}`}>
        <Decisions change={change} />
      </Fragment>
      <Link href={next ? `/review/${next}` : '/review'} className="button" aria-keyshortcuts="N">
        {next ? 'Next' : 'List'}
        <ChevronRight />
      </Link>
    </section>
  );
}
