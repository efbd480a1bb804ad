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

/** What a second token of this name would mean, if there is a first. */
async function clashOf({ role, name }: TokenRequest): Promise<string | undefined> {
  const [runners, tokens] = await Promise.all([client.runners.list(), client.tokens.list()]);
  const live = tokens.filter(({ revokedAt }) => !revokedAt);
  if (
    role === 'runner' &&
    [...runners.map((each) => each.name), ...live.map(({ runner }) => runner)].includes(name ?? '')
  ) {
    return "A runner has that name. Go on only for the same machine: two that share a name take each other's jobs.";
  }
  if (live.some((token) => token.name === name))
    return 'A token has that name. It goes on working until it is revoked.';
  return undefined;
}

/** Asks first if the name is in use. That also stops a second token after a lost answer. */
export async function createNamedToken(request: TokenRequest): Promise<void> {
  const name = request.name?.trim();
  const clash = await clashOf({ ...request, name });
  if (!clash) return createToken(request);
  showDialog(
    `Use the name ${name} again?`,
    <Form id="name in use" submit="Use it again" look="danger" onSubmit={() => createToken(request)}>
      <p>{clash}</p>
    </Form>,
  );
}
