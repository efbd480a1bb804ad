import { Trash2 } from 'lucide-react';
import type { Comment, CommentRequest } from '../../protocol/change.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Button } from '../ui/button.tsx';
import { Excerpt } from '../ui/excerpt.tsx';
import { TextArea } from '../ui/field.tsx';
import { Form, type Submission, type Values } from '../ui/form.tsx';
import { Ago } from '../ui/time.tsx';

export type Place = Required<Pick<CommentRequest, 'path' | 'side' | 'line'>>;

export const lineName = ({ side, line }: Pick<Place, 'side' | 'line'>) =>
  `${side === 'old' ? 'old line' : 'line'} ${line}`;

interface Props {
  changeId: string;
  comment: Comment;
  /** It does not stand below its line, so it says where it was made. */
  isApart?: boolean;
}

export function CommentView({ changeId, comment, isApart }: Props) {
  const { id, path, line, code, body, sentToJobId, createdAt, by } = comment;
  return (
    <div className="comment">
      <div className="muted">
        {isApart && path && <code>{line ? `${path}:${line}` : path} </code>}
        {sentToJobId ? 'Sent to the agent' : 'Not sent yet'}, written <Ago at={createdAt} />
        {by && ` by ${by}`}
      </div>
      {!sentToJobId && (
        <ActionButton
          look="quiet"
          icon={Trash2}
          aria-label="Delete the comment"
          action={() => client.changes.removeComment(changeId, id)}
        />
      )}
      {isApart && code && <Excerpt value={code} />}
      <p className="lines">{body}</p>
    </div>
  );
}

const bringIntoView = (form: HTMLElement | null) => void form?.scrollIntoView({ block: 'nearest' });

export function CommentForm({ changeId, place, onClose }: { changeId: string; place: Place; onClose: () => void }) {
  const add = ({ body = '' }: Values, once: Submission) =>
    client.changes.comment(changeId, { ...place, body }, once).then(onClose);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Esc comes up from the field
    <div ref={bringIntoView} className="comment-form" onKeyDown={({ key }) => key === 'Escape' && onClose()}>
      <Form id={`comment ${changeId} ${place.path} ${lineName(place)}`} submit="Add the comment" onSubmit={add}>
        <TextArea name="body" label={`Your comment on ${lineName(place)}`} rows={2} autoFocus />
      </Form>
      <Button look="quiet" onClick={onClose}>
        Close
      </Button>
    </div>
  );
}
