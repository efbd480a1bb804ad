import { type ReactNode, useState } from 'react';
import { AGENT_BACKENDS, BACKENDS, type Backend, EFFORTS, PERMISSIONS } from '../../protocol/backends.ts';
import type { JobRequest } from '../../protocol/job-request.ts';
import { CLARA_MODES, JOB_TYPE_NAMES, JOB_TYPES, type JobType, RESEARCH_DEPTHS } from '../../protocol/job-types.ts';
import { useRunners } from '../plane/use-runners.ts';
import { Checkbox, Select, TextArea, TextField } from '../ui/field.tsx';
import { inWords } from '../ui/format.ts';
import { Segments } from '../ui/segments.tsx';
import { jobValues } from './job-input.ts';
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
  /** The job that the fields start from. */
  job?: JobRequest;
  /** Further fields, for under "More options". */
  children?: ReactNode;
}

export function JobFields({ prefix = '', job, children }: Props) {
  const [type, setType] = useState<JobType>(job?.type ?? 'session');
  const [chosenBackend, setBackend] = useState<Backend | ''>(job?.payload.backend ?? '');
  const runners = useRunners().data ?? [];
  const roots = runners.flatMap((runner) => runner.roots ?? []);
  const { shell, readOnly, timeoutSeconds } = JOB_TYPES[type];
  const backend = chosenBackend === 'shell' && !shell ? '' : chosenBackend;
  const isShell = backend === 'shell';
  const { field, label, hint } = TASKS[type];
  const initial = job ? jobValues(job) : {};
  const at = (path: string) => ({ name: prefix + path, defaultValue: initial[path] });
  const tickAt = (path: string) => ({ name: prefix + path, defaultChecked: Boolean(initial[path]) });
  // The API takes a prompt in place of a topic or a command, or beside one.
  const hasSecondText = field !== 'prompt' && type === job?.type && job.payload.prompt !== undefined;
  // A one-line field would drop the line breaks of a script.
  const VerifyField = initial['payload.verify']?.includes('\n') ? TextArea : TextField;
  return (
    <>
      <Segments label="Type" options={TYPE_NAMES} value={type} onChange={(chosen) => setType(chosen as JobType)} />
      <input type="hidden" name={`${prefix}type`} value={type} />
      <TextArea
        name={`${prefix}payload.${field}`}
        label={label}
        hint={hint}
        defaultValue={initial[`payload.${TASKS[job?.type ?? type].field}`]}
      />
      {hasSecondText && <TextArea {...at('payload.prompt')} label="Prompt" />}
      <div className="fields">
        {type === 'research' && <Select {...at('payload.depth')} label="Depth" options={RESEARCH_DEPTHS} />}
        {type === 'clara' && <Select {...at('payload.mode')} label="Mode" options={CLARA_MODES} />}
        {type === 'autopilot' && (
          <TextField {...at('payload.maxIterations')} label="Most rounds" inputMode="numeric" placeholder="Default" />
        )}
        <Select
          name={`${prefix}payload.backend`}
          label="Backend"
          blank="Default"
          options={shell ? BACKENDS : AGENT_BACKENDS}
          value={backend}
          onChange={({ target }) => setBackend(target.value as Backend)}
        />
        <TextField
          {...at('payload.model')}
          label="Model"
          placeholder="Default"
          disabled={isShell}
          suggestions={usualModels(backend ? [backend] : undefined)}
        />
      </div>
      <TextField
        {...at('payload.cwd')}
        label="Folder"
        placeholder="The runner's first root"
        suggestions={roots.map(({ path }) => path)}
      />
      <Checkbox {...tickAt('payload.worktree')} label="Work on a branch of its own, in a git worktree" />
      <details className="more-fields">
        <summary>More options</summary>
        <div className="fields">
          <TextField {...at('title')} label="Title" placeholder="The first line" />
          <VerifyField {...at('payload.verify')} label="Verify with" placeholder="Such as npm test" />
          <TextField
            {...at('payload.timeoutSeconds')}
            label="Time limit"
            placeholder={`${timeoutSeconds / 60}`}
            hint="In minutes."
          />
          <Select
            {...at('payload.permissions')}
            label="Permissions"
            blank="Default"
            options={PERMISSIONS}
            disabled={isShell || readOnly}
          />
          <Select {...at('payload.effort')} label="Effort" blank="Default" options={EFFORTS} disabled={isShell} />
          <TextField
            {...at('payload.budget.costUsd')}
            label="Budget"
            placeholder="US dollars"
            inputMode="decimal"
            disabled={isShell}
          />
          <Select {...at('runner')} label="Runner" blank="Any" options={runners.map(({ name }) => name)} />
          <Select
            {...at('payload.project')}
            label="Project"
            blank="None"
            options={[...new Set(roots.map(({ name }) => name))]}
          />
          <TextField {...at('labels')} label="Runner's labels" placeholder="With commas" />
          <TextField {...at('priority')} label="Priority" placeholder="Higher goes first" />
          {children}
          <Checkbox {...tickAt('portable')} label="May change runner" />
        </div>
      </details>
    </>
  );
}
