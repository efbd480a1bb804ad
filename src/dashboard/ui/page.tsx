import './page.css';
import { type ReactNode, useEffect } from 'react';

interface Props {
  title: string;
  /** A line below the title. */
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: Props) {
  useEffect(() => {
    document.title = `${title} · Bifrost`;
  }, [title]);
  return (
    <div className="page stack">
      <header>
        <div>
          <h1>{title}</h1>
          {about && <div className="cluster muted">{about}</div>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
