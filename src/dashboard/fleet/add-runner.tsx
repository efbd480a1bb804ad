import { joinCommand, type NewToken } from '../../protocol/token.ts';
import { refresh } from '../plane/cache.ts';
import { client } from '../plane/client.ts';
import { Copyable } from '../ui/copyable.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';
import { LoopbackNotice } from './loopback-notice.tsx';

export function showJoinCommand(token: NewToken): void {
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

async function create({ name }: Values): Promise<void> {
  showJoinCommand(await client.tokens.create({ role: 'runner', name }));
  refresh(['tokens']);
}

export const askForRunner = () =>
  showDialog(
    'Add a runner',
    <Form id="new runner" submit="Make its command" onSubmit={create}>
      <TextField
        name="name"
        label="Name"
        placeholder="build-box"
        hint="It gets a token that works for this name only."
      />
    </Form>,
  );
