import { Pause, Plus, Server } from 'lucide-react';
import { client } from '../plane/client.ts';
import { useSettings } from '../plane/queries.ts';
import { useIsAdmin } from '../plane/sign-in.ts';
import { useRunners } from '../plane/use-runners.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Form } from '../ui/form.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { createNamedToken } from './new-token.tsx';
import { RunnerCard } from './runner-card.tsx';

const askForRunner = () =>
  showDialog(
    'Add a runner',
    <Form id="new runner" submit="Make its command" onSubmit={({ name }) => createNamedToken({ role: 'runner', name })}>
      <TextField
        name="name"
        label="Name"
        placeholder="build-box"
        hint="It gets a token that works for this name only."
      />
    </Form>,
  );

export default function FleetPage() {
  const isAdmin = useIsAdmin();
  const isPaused = useSettings().data?.paused;
  const actions = isAdmin && (
    <>
      {!isPaused && (
        <ActionButton icon={Pause} action={() => client.settings.update({ paused: true })}>
          Pause the queue
        </ActionButton>
      )}
      <ActionButton look="primary" icon={Plus} action={askForRunner}>
        Add a runner
      </ActionButton>
    </>
  );
  return (
    <Page title="Fleet" actions={actions}>
      <Loaded query={useRunners()}>
        {(runners) =>
          runners.length > 0 ? (
            <div className="columns">
              {runners.map((runner) => (
                <RunnerCard key={runner.name} runner={runner} />
              ))}
            </div>
          ) : (
            <div className="card">
              <Empty icon={Server} title="No runner has connected yet">
                Jobs wait until one does.{' '}
                {isAdmin ? 'Choose Add a runner for the command that starts one.' : 'An admin can add one.'}
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
