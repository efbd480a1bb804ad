import { Link } from 'wouter';
import { Problem } from '../../client/client.ts';
import { Page } from './page.tsx';
import { Empty } from './states.tsx';

export const isNotFound = (error: unknown): boolean => error instanceof Problem && error.code === 'not_found';

interface Props {
  title: string;
  /** Where to go instead, and the words of that link. */
  href: string;
  children: string;
}

export const NotFound = ({ title, href, children }: Props) => (
  <Page title="Not found">
    <div className="card">
      <Empty title={title}>
        <Link href={href}>{children}</Link>
      </Empty>
    </div>
  </Page>
);
