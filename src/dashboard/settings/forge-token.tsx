import type { Forge } from '../../protocol/forge.ts';
import { client } from '../plane/client.ts';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Form, type Values } from '../ui/form.tsx';

export function askForToken({ id, kind, url, repo }: Forge): void {
  const replace = ({ token = '' }: Values) => client.forges.add({ kind, url, repo, token }).then(closeDialog);
  showDialog(
    `A new token for ${repo}`,
    <Form id={`forge ${id}`} submit="Save" onSubmit={replace}>
      <TextField name="token" label="Token" type="password" />
    </Form>,
  );
}
