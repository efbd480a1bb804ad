import './page.css';
import { type ReactNode, useEffect } from 'react';
import { createStore } from '../plane/store.ts';

/** It leads the title of the browser's tab, on every page. */
export const titleCount = createStore('');

interface Props {
  title: string;
  /** A line below the title. */
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, actions, children }: Props) {
  const count = titleCount.use();
  useEffect(() => {
    document.title = `${count && `(${count}) `}${title} · Bifrost`;
  }, [title, count]);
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
