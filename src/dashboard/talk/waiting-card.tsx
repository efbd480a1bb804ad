import './talk.css';
import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import type { Tone } from '../ui/badge.tsx';
import { Ago } from '../ui/time.tsx';

interface Props {
  icon: LucideIcon;
  tone: Tone;
  title: ReactNode;
  /** What sort of thing waits. */
  about: string;
  since: string;
  isLinked?: boolean;
  children: ReactNode;
}

/** One thing that waits for a person. */
export function WaitingCard({ icon: Icon, tone, title, about, since, isLinked, children }: Props) {
  const id = useId();
  return (
    <article className="card waiting-card" aria-labelledby={id} aria-current={isLinked || undefined}>
      <span className="waiting-icon" data-tone={tone}>
        <Icon />
      </span>
      <div>
        <h2 id={id}>{title}</h2>
        <p className="muted">
          <bdi>{about}</bdi> · <Ago at={since} />
        </p>
      </div>
      <div className="stack">{children}</div>
    </article>
  );
}
