import './dialog.css';
import { X } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useId, useRef } from 'react';
import { createStore } from '../plane/store.ts';
import { ActionButton } from './action-button.tsx';

// One dialog at a time, held outside the pages, since the row that opened it may leave a live list.
const shown = createStore<{ title: string; content: ReactNode } | undefined>(undefined);

export const showDialog = (title: string, content: ReactNode): void => shown.set({ title, content });

export const closeDialog = (): void => shown.set(undefined);

export function DialogHost() {
  const current = shown.use();
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    addEventListener('popstate', closeDialog);
    return () => {
      removeEventListener('popstate', closeDialog);
      closeDialog();
    };
  }, []);
  useEffect(() => {
    if (!current) return element.current?.close();
    element.current?.showModal();
    element.current?.querySelector<HTMLElement>('textarea, input:not([type=radio], [type=hidden]), select')?.focus();
  }, [current]);
  return (
    <dialog
      ref={element}
      className="dialog"
      aria-labelledby={titleId}
      onClose={({ currentTarget }) => currentTarget.open || closeDialog()}
    >
      {current && (
        <Fragment key={current.title}>
          <header>
            <h2 id={titleId}>{current.title}</h2>
            <ActionButton look="quiet" icon={X} aria-label="Close" action={closeDialog} />
          </header>
          {current.content}
        </Fragment>
      )}
    </dialog>
  );
}
