import type { Change } from '../../protocol/change.ts';
import { counted } from '../../protocol/text.ts';
import { LANDING_METHODS, type LandingMethod } from '../../protocol/work.ts';
import { client } from '../plane/client.ts';
import { closeDialog, showDialog } from '../ui/dialog.tsx';
import { Checkbox, Checkboxes, Select, TextField } from '../ui/field.tsx';
import { Form, fieldError, type Values } from '../ui/form.tsx';

const METHODS = { merge: 'Merge', squash: 'Squash into one commit', rebase: 'Rebase' };

async function land({ ids, method, into, push }: Values) {
  if (!ids) throw fieldError('ids', 'needs at least one that is ticked.');
  const how = { method: method as LandingMethod, into: into?.trim(), push: push ? true : undefined };
  await client.changes.landMany({ ids: ids.split(','), ...how });
  closeDialog();
}

/** It lands those that it lists, so a change that arrives meanwhile is not landed unread. */
export function askToLand(changes: Change[]): void {
  const ids = changes.map(({ id }) => id);
  const titles = Object.fromEntries(
    changes.map(({ id, title, verified }) => [id, verified ? title : `${title} (unverified)`]),
  );
  showDialog(
    `Land ${counted(changes.length, 'change')}`,
    <Form id={`land ${ids}`} saved={{ ids: ids.join(), method: 'merge' }} submit="Land" onSubmit={land}>
      <div className="land-list">
        <Checkboxes name="ids" label="Changes" options={ids} words={titles} />
      </div>
      <div className="fields">
        <Select name="method" label="Method" options={LANDING_METHODS} words={METHODS} />
        <TextField
          name="into"
          label="Into"
          placeholder={[...new Set(changes.map(({ target }) => target))].join(', ')}
        />
      </div>
      <Checkbox name="push" label="Push afterwards, even if the job did not ask for it" />
    </Form>,
  );
}
