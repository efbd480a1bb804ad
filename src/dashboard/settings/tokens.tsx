import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { ROLES, type Role, type Token } from '../../protocol/token.ts';
import { createNamedToken } from '../fleet/new-token.tsx';
import { refresh } from '../plane/cache.ts';
import { client } from '../plane/client.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { Select, TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

const create = ({ name, role }: Values) => createNamedToken({ name, role: role as Role });

const askForToken = () =>
  showDialog(
    'New token',
    <Form id="new token" saved={{ role: 'client' }} submit="Create" onSubmit={create}>
      <TextField name="name" label="Name" placeholder="ci" />
      <Select
        name="role"
        label="Role"
        options={ROLES}
        hint="A client submits, reads and stops jobs. A runner runs them. An admin can do everything."
      />
    </Form>,
  );

function TokenEntry({ id, name, role, createdAt, revokedAt }: Token) {
  const revoke = () => client.tokens.revoke(id).then(() => refresh(['tokens']));
  const askToRevoke = () =>
    confirm('Revoke', name, 'Whatever uses it is refused at once, and its sign-ins end.', revoke);
  return (
    <li>
      <div className="entry-text">
        <strong>{name}</strong>
        <p className="muted">
          {role}, made <Ago at={createdAt} />
        </p>
      </div>
      {revokedAt ? <Badge state="revoked" /> : <ActionButton action={askToRevoke}>Revoke</ActionButton>}
    </li>
  );
}

export function Tokens() {
  const query = useQuery({ queryKey: ['tokens'], queryFn: client.tokens.list, staleTime: 0 });
  const add = (
    <ActionButton icon={Plus} action={askForToken}>
      New token
    </ActionButton>
  );
  return (
    <Card title="Tokens" aside={add} flush>
      <Loaded query={query}>
        {(tokens) =>
          tokens.length > 0 ? (
            <ul className="entries">
              {tokens.map((token) => (
                <TokenEntry key={token.id} {...token} />
              ))}
            </ul>
          ) : (
            <Empty title="Only the plane's own admin token">Give each script or device one that you can revoke.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
