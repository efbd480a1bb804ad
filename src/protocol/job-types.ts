import { AGENT_CLIS, type Backend, isAgentCli, type ModelClass } from './backends.ts';

export const JOB_TYPE_NAMES = ['session', 'research', 'autopilot', 'workflow', 'clara'] as const;
export type JobType = (typeof JOB_TYPE_NAMES)[number];

export const RESEARCH_DEPTHS = ['standard', 'deep'] as const;
export const CLARA_MODES = ['sweep', 'tidy', 'archive', 'focus', 'align'] as const;

export interface JobTypeDefinition {
  /** The payload fields that can hold the task. A job needs one of them. */
  taskFields: readonly ('prompt' | 'topic' | 'command' | 'mode')[];
  /** Further payload fields that only this type takes. */
  ownFields: readonly ('prompt' | 'depth' | 'maxIterations')[];
  timeoutSeconds: number;
  modelClass: ModelClass;
  readOnly: boolean;
  /** Whether `backend: shell` may run the task as a shell line. */
  shell: boolean;
  /** What the agent is told. `{{task}}` is the job's own text and `{{guidance}}` the entry below. */
  template: string;
  /** By the payload's `depth` or `mode`. The first entry is the default. */
  guidance?: Record<string, string>;
}

const usual = { ownFields: [], timeoutSeconds: 1800, readOnly: false, shell: false, template: '{{task}}' };

export const JOB_TYPES: Record<JobType, JobTypeDefinition> = {
  session: { ...usual, taskFields: ['prompt'], modelClass: 'strong', shell: true },
  research: {
    ...usual,
    taskFields: ['topic', 'prompt'],
    ownFields: ['depth'],
    modelClass: 'strong',
    readOnly: true,
    template: [
      'Research the topic below. Change no files. {{guidance}}',
      'Reply with a report in Markdown: the answer first, then the evidence with its sources, then open questions.',
      '{{task}}',
    ].join('\n\n'),
    guidance: {
      standard: 'Cover the main points and keep the report short.',
      deep: 'Go deep: follow each lead to its source, weigh the alternatives and check claims against each other.',
    },
  },
  autopilot: {
    ...usual,
    taskFields: ['prompt'],
    ownFields: ['maxIterations'],
    timeoutSeconds: 3600,
    modelClass: 'strong',
    template: [
      'Nobody is watching, so ask no questions: decide, note what you assumed, and work until the task is complete.',
      '{{task}}',
    ].join('\n\n'),
  },
  workflow: { ...usual, taskFields: ['command', 'prompt'], modelClass: 'quick', shell: true },
  clara: {
    ...usual,
    taskFields: ['mode'],
    ownFields: ['prompt'],
    modelClass: 'quick',
    template: [
      "You keep this folder's notes and task lists in order. Leave its code alone, and lose no information.",
      '{{guidance}} End with a short list of what you changed.',
      '{{task}}',
    ].join('\n\n'),
    guidance: {
      sweep: 'Sweep: gather loose to-dos and open questions from the notes into the task list, each with its origin.',
      tidy: 'Tidy: merge duplicates, mend headings and broken links, and make the formatting consistent.',
      archive: 'Archive: move finished tasks and outdated notes into an archive folder, with the date.',
      focus: 'Focus: put the three most important open tasks at the top of the task list, each with its reason.',
      align: 'Align: compare the tasks with the stated goals, and mark tasks without a goal and goals without a task.',
    },
  },
};

/** Undefined where the CLI's own default is used. */
export const defaultModel = (type: JobType, backend: Backend): string | undefined =>
  isAgentCli(backend) ? AGENT_CLIS[backend].models[JOB_TYPES[type].modelClass] : undefined;

/** The field that holds what a job was told: its prompt, or else the topic or the command that is its whole task. */
export const promptFieldOf = (payload: { prompt?: string; topic?: string; command?: string }) =>
  (['prompt', 'topic', 'command'] as const).find((field) => payload[field] !== undefined) ?? 'prompt';
