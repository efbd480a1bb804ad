import { Link } from 'wouter';
import { counted } from '../../protocol/text.ts';
import { useOpenChanges } from '../plane/queries.ts';
import { Notice } from '../ui/notice.tsx';

export function ToReview() {
  const count = useOpenChanges().data?.filter(({ state }) => state === 'open').length;
  if (!count) return null;
  return (
    <Notice>
      <Link href="/review">{counted(count, 'change waits', 'changes wait')} for your review</Link>
    </Notice>
  );
}
