import './card.css';
import { type ReactNode, useId } from 'react';

interface Props {
  title: ReactNode;
  /** Beside the title, at the far end. */
  aside?: ReactNode;
  /** The content reaches the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, aside, flush, children }: Props) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside && <div className="cluster">{aside}</div>}
      </header>
      <div className={flush ? undefined : 'card-body stack'}>{children}</div>
    </section>
  );
}
