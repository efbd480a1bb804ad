import { type ReactNode, useState } from 'react';
import { AGENT_BACKENDS, BACKENDS, type Backend, EFFORTS, PERMISSIONS } from '../../protocol/backends.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, JOB_TYPES, type JobType, RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Checkbox, Select, TextArea, TextField } from '../ui/field.tsx';
import { inWords } from '../ui/format.ts';
import { Segments } from '../ui/segments.tsx';
import { usualModels } from './usual-models.ts';

const TYPE_NAMES = Object.fromEntries(JOB_TYPE_NAMES.map((type) => [type, inWords(type)]));

const TASKS: Record<JobType, { field: string; label: string; hint: string }> = {
  session: { field: 'prompt', label: 'Prompt', hint: 'One agent session works on it.' },
  research: { field: 'topic', label: 'Topic', hint: 'The agent changes nothing, and writes a report.' },
  autopilot: { field: 'prompt', label: 'Prompt', hint: 'The agent goes on, round after round, until it is done.' },
  workflow: { field: 'command', label: 'Command', hint: "An agent's slash command, or a line for the shell backend." },
  clara: {
    field: 'prompt',
    label: 'Instructions',
    hint: "Optional. The agent tends the folder's notes and task lists.",
  },
};

interface Props {
  /** The job's path within a larger request. */
  prefix?: string;
  /** Further fields, for under "More options". */
  children?: ReactNode;
}

export function JobFields({ prefix = '', children }: Props) {
  const [type, setType] = useState<JobType>('session');
  const [chosenBackend, setBackend] = useState<Backend | ''>('');
  const runners = useRunners().data ?? [];
  const roots = runners.flatMap((runner) => runner.roots ?? []);
  const { shell, readOnly, timeoutSeconds } = JOB_TYPES[type];
  const backend = chosenBackend === 'shell' && !shell ? '' : chosenBackend;
  const isShell = backend === 'shell';
  const { field, label, hint } = TASKS[type];
  const payload = `${prefix}payload.`;
  return (
    <>
      <Segments label="Type" options={TYPE_NAMES} value={type} onChange={(chosen) => setType(chosen as JobType)} />
      <input type="hidden" name={`${prefix}type`} value={type} />
      <TextArea name={payload + field} label={label} hint={hint} />
      <div className="fields">
        {type === 'research' && <Select name={`${payload}depth`} label="Depth" options={RESEARCH_DEPTHS} />}
        {type === 'clara' && <Select name={`${payload}mode`} label="Mode" options={CLARA_MODES} />}
        {type === 'autopilot' && (
          <TextField name={`${payload}maxIterations`} label="Most rounds" inputMode="numeric" placeholder="Default" />
        )}
        <Select
          name={`${payload}backend`}
          label="Backend"
          blank="Default"
          options={shell ? BACKENDS : AGENT_BACKENDS}
          value={backend}
          onChange={({ target }) => setBackend(target.value as Backend)}
        />
        <TextField
          name={`${payload}model`}
          label="Model"
          placeholder="Default"
          disabled={isShell}
          suggestions={usualModels(backend ? [backend] : undefined)}
        />
      </div>
      <TextField
        name={`${payload}cwd`}
        label="Folder"
        placeholder="The runner's first root"
        suggestions={roots.map(({ path }) => path)}
      />
      <Checkbox name={`${payload}worktree`} label="Work on a branch of its own, in a git worktree" />
      <details className="more-fields">
        <summary>More options</summary>
        <div className="fields">
          <TextField name={`${prefix}title`} label="Title" placeholder="The first line" />
          <TextField name={`${payload}verify`} label="Verify with" placeholder="Such as npm test" />
          <TextField
            name={`${payload}timeoutSeconds`}
            label="Time limit"
            placeholder={`${timeoutSeconds / 60}`}
            hint="In minutes."
          />
          <Select
            name={`${payload}permissions`}
            label="Permissions"
            blank="Default"
            options={PERMISSIONS}
            disabled={isShell || readOnly}
          />
          <Select name={`${payload}effort`} label="Effort" blank="Default" options={EFFORTS} disabled={isShell} />
          <TextField
            name={`${payload}budget.costUsd`}
            label="Budget"
            placeholder="US dollars"
            inputMode="decimal"
            disabled={isShell}
          />
          <Select name={`${prefix}runner`} label="Runner" blank="Any" options={runners.map(({ name }) => name)} />
          <Select
            name={`${payload}project`}
            label="Project"
            blank="None"
            options={[...new Set(roots.map(({ name }) => name))]}
          />
          <TextField name={`${prefix}labels`} label="Runner's labels" placeholder="With commas" />
          <TextField name={`${prefix}priority`} label="Priority" placeholder="Higher goes first" />
          {children}
          <Checkbox name={`${prefix}portable`} label="May change runner" />
        </div>
      </details>
    </>
  );
}
