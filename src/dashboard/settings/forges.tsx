import { KeyRound, Plus, Trash2 } from 'lucide-react';
import { fleetWarnings } from '../../protocol/fleet-warnings.ts';
import type { Forge, ForgeInput } from '../../protocol/forge.ts';
import { forgeAddress } from '../../protocol/forge-address.ts';
import { issueJobOf } from '../../protocol/forge-job.ts';
import { sandboxHint } from '../jobs/oversight-fields.tsx';
import { client } from '../plane/client.ts';
import { useRunners } from '../plane/use-runners.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Advice } from '../ui/advice.tsx';
import { Card } from '../ui/card.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Copyable } from '../ui/copyable.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { Checkbox, Select, TextField } from '../ui/field.tsx';
import { Form, fieldError, type Values } from '../ui/form.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { askForToken } from './forge-token.tsx';
import { useForges } from './use-forges.ts';

const KINDS = { github: 'GitHub', gitea: 'Gitea or Forgejo' };

async function add({ repo = '', kind, token = '', label, ...defaults }: Values) {
  const address = forgeAddress(repo);
  if (!address) throw fieldError('repo', 'needs its address, such as https://github.com/OWNER/NAME.');
  if (!kind && !address.kind) throw fieldError('kind', `cannot be told from ${address.url}. Choose it.`);
  const [setup, verify] = [defaults['job.payload.worktree.setup'], defaults['job.payload.verify']];
  const payload = {
    ...(verify && { verify }),
    ...(setup && { worktree: { setup } }),
    ...(!defaults['job.payload.sandbox'] && { sandbox: false }),
  };
  const job = Object.keys(payload).length > 0 ? { payload } : undefined;
  const forge = await client.forges.add({ ...address, kind: kind ?? address.kind, token, label, job } as ForgeInput);
  showDialog(
    forge.repo,
    <div className="stack">
      <p>
        To start a job, give an issue the label <code>{forge.label}</code>, or comment <code>/bifrost</code> on it.
      </p>
      <p>
        The plane asks the forge for news. If the forge can reach the plane, a webhook to this URL tells it at once:
      </p>
      <Copyable text={forge.webhookUrl} />
      <p>This is the webhook's secret. Copy it now: it is shown only this once.</p>
      <Copyable text={forge.webhookSecret} />
    </div>,
  );
}

/** Strangers write issues, so it is on even where no runner has a sandbox yet. */
function SandboxField() {
  const runners = useRunners().data;
  const hint = runners && <Advice text={sandboxHint(runners)} />;
  return <Checkbox name="job.payload.sandbox" label="Run its jobs in a sandbox" hint={hint} byDefault />;
}

const askToAdd = () =>
  showDialog(
    'New repository',
    <Form id="forge new" submit="Add" onSubmit={add}>
      <TextField name="repo" label="Repository" placeholder="https://github.com/acme/shop" />
      <TextField name="token" label="Token" type="password" hint="Of an account that may write there." />
      <div className="fields">
        <Select name="kind" label="Kind" blank="By the address" options={Object.keys(KINDS)} words={KINDS} />
        <TextField name="label" label="Label" placeholder="bifrost" hint="On an issue, it starts a job." />
        <TextField name="job.payload.worktree.setup" label="Set up with" placeholder="Such as npm ci" />
        <TextField name="job.payload.verify" label="Verify with" placeholder="Such as npm test" />
      </div>
      <SandboxField />
    </Form>,
  );

function ForgeEntry({ forge }: { forge: Forge }) {
  const { id, repo, url, account, label, error } = forge;
  const runners = useRunners().data;
  const warnings = runners ? fleetWarnings(issueJobOf(forge), runners) : [];
  const remove = () => confirm('Remove', repo, 'Its pull requests stay as they are.', () => client.forges.remove(id));
  return (
    <li>
      <div className="entry-text">
        <strong>{repo}</strong>
        <p className="muted">
          At {url} as {account}, for issues labelled {label}
        </p>
        {error && (
          <div className="toned" data-tone="bad">
            <Advice text={error} />
          </div>
        )}
        {warnings.length > 0 && (
          <p className="lines toned" data-tone="warn">
            <Advice text={warnings.join('\n')} />
          </p>
        )}
      </div>
      <div className="cluster">
        <ActionButton
          look="quiet"
          icon={KeyRound}
          aria-label={`New token for ${repo}`}
          action={() => askForToken(forge)}
        />
        <ActionButton look="quiet" icon={Trash2} aria-label={`Remove ${repo}`} action={remove} />
      </div>
    </li>
  );
}

export function Forges() {
  const query = useForges();
  const addButton = (
    <ActionButton icon={Plus} action={askToAdd}>
      New repository
    </ActionButton>
  );
  return (
    <Card title="Forges" aside={addButton} flush>
      <Loaded query={query}>
        {(forges) =>
          forges.length > 0 ? (
            <ul className="entries">
              {forges.map((forge) => (
                <ForgeEntry key={forge.id} forge={forge} />
              ))}
            </ul>
          ) : (
            <Empty title="No forge is connected">
              Add a repository on GitHub, Gitea or Forgejo to turn its issues into pull requests.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
