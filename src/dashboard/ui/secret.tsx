import { Copyable } from './copyable.tsx';
import { showDialog } from './dialog.tsx';

export const showSecret = (title: string, purpose: string, secret: string) =>
  showDialog(
    title,
    <div className="stack">
      <p>{purpose} Copy it now: it is shown only this once.</p>
      <Copyable text={secret} />
    </div>,
  );
