import { client } from '../plane/client.ts';
import { connection } from '../plane/feed.ts';
import { useSettings, useStorage } from '../plane/queries.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Notice } from '../ui/notice.tsx';

/** What holds for every page. */
export function Alerts() {
  const isLost = connection.use() === 'lost';
  const isPaused = useSettings().data?.paused;
  const filling = useStorage().data?.warning;
  const isAdmin = useIsAdmin();
  if (isLost) {
    return (
      <Notice tone="warn">
        The plane at {location.host} does not answer, so this page may be out of date. It catches up by itself. If the
        plane runs on your machine, start it: <code>bifrost up</code>
      </Notice>
    );
  }
  if (!isPaused) return filling ? <Notice tone="warn">{filling}</Notice> : null;
  const resume = <ActionButton action={() => client.settings.update({ paused: false })}>Resume the queue</ActionButton>;
  return (
    <Notice tone="warn" action={isAdmin && resume}>
      The queue is paused: running jobs go on, and no other starts until an admin resumes it.
    </Notice>
  );
}
