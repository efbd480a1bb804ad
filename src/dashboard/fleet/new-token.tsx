import { nameClash } from '../../client/name-clash.ts';
import { joinCommand, type NewToken, type TokenRequest } from '../../protocol/token.ts';
import { refresh } from '../plane/cache.ts';
import { client } from '../plane/client.ts';
import { Copyable } from '../ui/copyable.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { showSecret } from '../ui/secret.tsx';
import { LoopbackNotice } from './loopback-notice.tsx';

function showJoinCommand(token: NewToken): void {
  showDialog(
    `Start ${token.name}`,
    <div className="stack">
      <p>
        Run this on a machine that has Bifrost installed, in the folder that its jobs may work in. Its token is shown
        only this once.
      </p>
      <Copyable text={joinCommand(location.origin, token)} />
      <LoopbackNotice />
    </div>,
  );
}

async function createToken(request: TokenRequest): Promise<void> {
  const created = await client.tokens.create(request);
  refresh(['tokens']);
  if (created.role === 'runner') showJoinCommand(created);
  else showSecret(created.name, 'This is the token.', created.token);
}

/** Asks first if the name is in use. That also stops a second token after a lost answer. */
export async function createNamedToken(request: TokenRequest): Promise<void> {
  const name = request.name?.trim();
  const clash = await nameClash(client, { ...request, name });
  if (!clash) return createToken(request);
  showDialog(
    `Use the name ${name} again?`,
    <Form id="name in use" submit="Use it again" look="danger" onSubmit={() => createToken(request)}>
      <p>{clash}</p>
    </Form>,
  );
}
