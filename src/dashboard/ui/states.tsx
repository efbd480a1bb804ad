import './states.css';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Advice } from './advice.tsx';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

export const Loading = () => (
  <div className="state loading" role="status">
    <LoaderCircle className="spins" />
    Asking the plane…
  </div>
);

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  /** What to do next. */
  children: ReactNode;
}

export const Empty = ({ icon: Icon, title, children }: EmptyProps) => (
  <div className="state">
    {Icon && <Icon />}
    <strong>{title}</strong>
    {children}
  </div>
);

export const Failure = ({ error, retry }: { error: string; retry: () => unknown }) => (
  <Notice tone="bad" action={<Button onClick={() => retry()}>Try again</Button>}>
    <Advice text={error} />
  </Notice>
);

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** What was read last stays in view when a later read fails. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>) {
  return (
    <>
      {error && <Failure error={error.message} retry={refetch} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
