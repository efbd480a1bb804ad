import { closeDialog, showDialog } from './dialog.tsx';
import { Form } from './form.tsx';

/** Asks before something that cannot be undone. */
export function confirm(verb: string, name: string, consequence: string, action: () => Promise<unknown>): void {
  showDialog(
    `${verb} ${name}?`,
    <Form id={`${verb} ${name}`} submit={verb} look="danger" onSubmit={() => action().then(closeDialog)}>
      <p>{consequence}</p>
    </Form>,
  );
}
