import { useQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import type { InboxItem } from '../../protocol/inbox.ts';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { askForToken } from '../settings/forge-token.tsx';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';

export function ForgeFault({ item }: { item: InboxItem }) {
  const { data } = useQuery({ queryKey: ['forges'], queryFn: client.forges.list, enabled: useIsAdmin() });
  const forge = data?.find(({ id }) => id === item.id);
  return (
    <>
      <p className="lines">
        <Advice text={item.text} />
      </p>
      {(forge?.errorKind === 'token' || forge?.errorKind === 'access') && (
        <div className="cluster decisions">
          <ActionButton look="primary" icon={KeyRound} action={() => askForToken(forge)}>
            New token
          </ActionButton>
        </div>
      )}
    </>
  );
}
