import './toasts.css';
import { CircleAlert, CircleCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { createStore } from '../plane/store.ts';
import { Button } from './button.tsx';

const SHOWN_MS = 5000;

const toasts = createStore<{ id: number; message: ReactNode; tone: 'good' | 'bad' }[]>([]);
let count = 0;

const dismiss = (id: number) => toasts.set(toasts.get().filter((other) => other.id !== id));

/** Bad news stays until it is dismissed. */
export function toast(message: ReactNode, tone: 'good' | 'bad' = 'good'): void {
  const id = ++count;
  toasts.set([...toasts.get().slice(-2), { id, message, tone }]);
  if (tone === 'good') setTimeout(() => dismiss(id), SHOWN_MS);
}

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {toasts.use().map(({ id, message, tone }) => (
        <div key={id} className="toast" data-tone={tone}>
          {tone === 'good' ? <CircleCheck className="toned" /> : <CircleAlert className="toned" />}
          <p className="lines">{message}</p>
          <Button look="quiet" icon={X} aria-label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
