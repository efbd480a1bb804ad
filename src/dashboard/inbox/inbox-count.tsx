import './inbox.css';
import { useEffect } from 'react';
import { useInbox } from '../plane/queries.ts';
import { titleCount } from '../ui/page.tsx';

/** How many wait, beside the inbox's name and in the title of the browser's tab. */
export function InboxCount() {
  const { data } = useInbox();
  const count = data?.items.length ? `${data.items.length}${data.truncated ? '+' : ''}` : '';
  useEffect(() => {
    titleCount.set(count);
    return () => titleCount.set('');
  }, [count]);
  return count && <span className="inbox-count">{count}</span>;
}
