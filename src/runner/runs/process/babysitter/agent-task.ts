// A task that Babysitter's driver would hand to an agent or a skill.
import { isPlainObject } from '../../../../protocol/fields.ts';
import { jsonIn } from '../../../../protocol/runs/json-in.ts';
import { soundSchema } from './schema.ts';
import type { Fields } from './sdk.ts';
import type { TaskCall, TaskForm } from './task-form.ts';

/** These are for the driver, or have a place of their own in the prompt. */
const NOT_SHOWN = ['kind', 'title', 'labels', 'io', 'execution', 'agent', 'skill', 'skills', 'name', 'prompt'];

const OPENING = 'This is one step of a longer process, which a program drives. Do all of it, and nothing beyond it.';
const FREE_ANSWER = 'Your last message is the result. Make it one JSON object and nothing else.';

export const fieldsOf = (value: unknown): Fields => (isPlainObject(value) ? value : {});

function bodyOf(value: unknown): string {
  if (typeof value === 'string') return value;
  const isLines = Array.isArray(value) && value.every((each) => typeof each === 'string');
  return isLines ? value.map((line) => `- ${line}`).join('\n') : (JSON.stringify(value, null, 1) ?? '');
}

const sections = (fields: Fields): string[] =>
  Object.entries(fields).flatMap(([name, value]) =>
    value != null && bodyOf(value) ? `## ${name}\n\n${bodyOf(value)}` : [],
  );

const namesIn = (...lists: unknown[]): string[] =>
  lists.flat().flatMap((each) => [fieldsOf(each).name ?? each].filter((name) => typeof name === 'string'));

/** Most definitions have put their arguments into the prompt already. */
function inputsBeyond(shown: unknown, args: unknown): unknown {
  if (!isPlainObject(args)) return args;
  const text = JSON.stringify(shown);
  const others = Object.entries(args).filter(
    ([name, value]) => !text.includes(JSON.stringify({ [name]: value }).slice(1, -1)),
  );
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}

export function agentTask({ definition, args, isInParallel }: TaskCall): TaskForm {
  const [agent, skill] = [fieldsOf(definition.agent), fieldsOf(definition.skill)];
  const all = { ...definition, ...skill, ...agent };
  const io = fieldsOf(definition.io);
  const { outputSchema = io.outputSchema, prompt, ...rest } = all;
  const schema = soundSchema(outputSchema);
  const hasSchema = Object.keys(schema).length > 0;
  const skills = namesIn(definition.skill, definition.skills, agent.skill, agent.skills);
  const shown = {
    ...(isPlainObject(prompt) ? prompt : { task: prompt }),
    ...Object.fromEntries(Object.entries(rest).filter(([name]) => !NOT_SHOWN.includes(name))),
    ...(!hasSchema && { 'the result has': outputSchema ?? io.outputs }),
  };
  const text = [
    OPENING,
    definition.title && `# ${definition.title}`,
    agent.name && `Act as the agent ${agent.name}.`,
    skills.length > 0 && `Use these skills, if you have them: ${skills.join(', ')}.`,
    ...sections({ ...shown, 'further inputs': inputsBeyond(shown, args) }),
    !hasSchema && FREE_ANSWER,
  ];
  return {
    // Its author has said that the branches can work side by side.
    job: {
      type: 'session',
      payload: { prompt: text.filter(Boolean).join('\n\n'), ...(isInParallel && { exclusive: false }) },
    },
    schema: hasSchema ? schema : undefined,
    read({ value, lastMessage, output }) {
      if (hasSchema) return value;
      const answer = jsonIn(lastMessage ?? output);
      return answer.error === undefined ? answer.value : (lastMessage ?? output);
    },
  };
}
