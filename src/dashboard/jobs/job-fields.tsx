import type { ReactNode } from 'react';
import { AGENT_BACKENDS, EFFORTS, PERMISSIONS } from '../../protocol/backends.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, JOB_TYPES, type JobType, RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { AttachmentsField } from '../files/attachments-field.tsx';
import { useSettings } from '../plane/queries.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Checkbox, Select, TextArea, TextField } from '../ui/field.tsx';
import { useForm, type Values } from '../ui/form.tsx';
import { inWords } from '../ui/format.ts';
import { Segments } from '../ui/segments.tsx';
import { BackendSelect } from './backend-select.tsx';
import { FolderField } from './folder-field.tsx';
import { ModelField } from './model-field.tsx';
import { OversightFields } from './oversight-fields.tsx';

const TYPE_NAMES = Object.fromEntries(JOB_TYPE_NAMES.map((type) => [type, inWords(type)]));

const TASKS: Record<JobType, { field: 'prompt' | 'topic' | 'command'; label: string; hint: string }> = {
  session: { field: 'prompt', label: 'Prompt', hint: 'One agent session works on it.' },
  research: { field: 'topic', label: 'Topic', hint: 'The agent changes nothing, and writes a report.' },
  autopilot: { field: 'prompt', label: 'Prompt', hint: 'The agent goes on, turn after turn, until it is done.' },
  workflow: { field: 'command', label: 'Command', hint: "An agent's slash command, or a line for the shell backend." },
  clara: {
    field: 'prompt',
    label: 'Instructions',
    hint: "Optional. The agent tends the folder's notes and task lists.",
  },
};

type TaskField = (typeof TASKS)[JobType]['field'];

/** The texts of a job whose type changes. A topic or a command can have a prompt beside it, and neither is lost. */
function movedTexts(from: TaskField, to: TaskField, textOf: (field: TaskField) => string) {
  const [lead = '', second = ''] = [...new Set<TaskField>([from, 'prompt'])].map(textOf).filter(Boolean);
  if (to === 'prompt') return { [from]: '', prompt: [lead, second].filter(Boolean).join('\n\n') };
  return { [from]: '', prompt: second, [to]: lead };
}

interface Props {
  /** The job's path within a larger request. */
  prefix?: string;
  /** False while a saved job is being changed. */
  isNew?: boolean;
  /** Further fields, for under "More options". */
  children?: ReactNode;
}

export function JobFields({ prefix = '', isNew = true, children }: Props) {
  const { saved, shown, edit } = useForm();
  const runners = useRunners().data ?? [];
  const defaultBackend = useSettings().data?.defaultBackend ?? AGENT_BACKENDS[0];
  const roots = runners.flatMap((runner) => runner.roots ?? []);
  const at = (path: string) => prefix + path;
  const typeIn = (values: Values) => (values[at('type')] ?? 'session') as JobType;
  const type = typeIn(shown);
  const isShell = shown[at('payload.backend')] === 'shell';
  const { shell, readOnly, timeoutSeconds } = JOB_TYPES[type];
  const { field, label, hint } = TASKS[type];
  const hadSecondText = TASKS[typeIn(saved)].field !== 'prompt' && saved[at('payload.prompt')] !== undefined;
  // A one-line field would drop the line breaks of a script.
  const VerifyField = saved[at('payload.verify')]?.includes('\n') ? TextArea : TextField;

  function changeType(chosen: JobType) {
    const texts = movedTexts(field, TASKS[chosen].field, (name) => shown[at(`payload.${name}`)] ?? '');
    const payload = { ...texts, ...(isShell && !JOB_TYPES[chosen].shell && { backend: '' }) };
    const moved = Object.entries(payload).map(([name, text]) => [at(`payload.${name}`), text]);
    edit({ [at('type')]: chosen, ...Object.fromEntries(moved) });
  }

  return (
    <>
      <Segments label="Type" options={TYPE_NAMES} value={type} onChange={changeType} />
      <input type="hidden" name={at('type')} value={type} />
      <TextArea name={at(`payload.${field}`)} label={label} hint={hint} />
      {hadSecondText && field !== 'prompt' && <TextArea name={at('payload.prompt')} label="Prompt" />}
      <AttachmentsField name={at('payload.attachments')} />
      <div className="fields wide-fields">
        <FolderField name={at('payload.cwd')} placeholder="Default, a path or a clone URL" />
        <VerifyField name={at('payload.verify')} label="Verify with" placeholder="Such as npm test" />
      </div>
      <Checkbox name={at('payload.worktree')} label="Work on a branch of its own, in a git worktree" />
      <OversightFields prefix={prefix} isNew={isNew} />
      <div className="fields">
        {type === 'research' && <Select name={at('payload.depth')} label="Depth" options={RESEARCH_DEPTHS} />}
        {type === 'clara' && <Select name={at('payload.mode')} label="Mode" options={CLARA_MODES} />}
        {type === 'autopilot' && (
          <TextField name={at('payload.maxIterations')} label="Most turns" inputMode="numeric" placeholder="Default" />
        )}
        <BackendSelect name={at('payload.backend')} blank="Default" withShell={shell} />
        <ModelField
          name={at('payload.model')}
          backendField={at('payload.backend')}
          placeholder="Default"
          otherwise={defaultBackend}
        />
      </div>
      <details className="more-fields">
        <summary>More options</summary>
        <div className="fields">
          <TextField name={at('title')} label="Title" placeholder="The first line" />
          <TextField name={at('payload.artifacts')} label="Files to collect" placeholder="a.md, *.png" />
          <TextField
            name={at('payload.timeoutSeconds')}
            label="Time limit"
            placeholder={`${timeoutSeconds / 60}`}
            hint="In minutes."
          />
          <Select
            name={at('payload.permissions')}
            label="Permissions"
            blank="Default"
            options={PERMISSIONS}
            disabled={isShell || readOnly}
          />
          <Select name={at('payload.effort')} label="Effort" blank="Default" options={EFFORTS} disabled={isShell} />
          <TextField
            name={at('payload.budget.costUsd')}
            label="Budget"
            placeholder="US dollars"
            inputMode="decimal"
            disabled={isShell}
          />
          <Select name={at('runner')} label="Runner" blank="Any" options={runners.map(({ name }) => name)} />
          <Select
            name={at('payload.project')}
            label="Project"
            blank="None"
            options={[...new Set(roots.map(({ name }) => name))]}
          />
          <TextField name={at('labels')} label="Runner's labels" placeholder="With commas" />
          <TextField name={at('priority')} label="Priority" placeholder="0" hint="Higher goes first." />
          {children}
          <Checkbox name={at('payload.worktree.pr')} label="Open a pull request" />
          <Checkbox name={at('portable')} label="May change runner" />
        </div>
        {!isShell && !readOnly && (
          <TextArea
            name={at('payload.allow')}
            label="It may also run"
            rows={2}
            placeholder="One command on each line"
          />
        )}
      </details>
    </>
  );
}
