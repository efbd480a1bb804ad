// A backend's name as users send it. Only the plane knows which added agents there are.
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { AGENT_BACKENDS, addCommand, BACKENDS, type Backend } from './backends.ts';
import { letters, nearMiss, quoted } from './fields.ts';

// What every object has, such as `constructor`, could not be a key of one.
const isWellFormed = (name: string) => /^[a-z][a-z0-9_-]{0,39}$/.test(name) && !(name in {});

/** Taken for a typing error, so that no agent can have it. A name that goes on, such as `codex2`, is none. */
const isSlip = (name: string) =>
  BACKENDS.some((own) => !name.startsWith(own) && (distance(name, own) === 1 || letters(name) === letters(own)));

export const isFreeName = (name: string): boolean =>
  isWellFormed(name) && !isSlip(name) && !BACKENDS.some((own) => own === name);

/** For the API's description, which programs read for the names that they can count on. */
const described = (builtIn: readonly string[]) => ({
  anyOf: [
    { type: 'string', enum: [...builtIn] },
    { type: 'string', description: 'An added agent' },
  ],
});

function nameAmong(builtIn: readonly string[]) {
  const error = ({ input }: { input?: unknown }) =>
    `${input === undefined ? 'is required.' : `cannot be ${quoted(input)}.`}${typeof input === 'string' ? nearMiss(input, builtIn) : ''} Allowed: ${builtIn.join(', ')}, or the name of an added agent.`;
  return z.preprocess(
    (name: Backend) => (typeof name === 'string' ? name.trim().toLowerCase() : name),
    z
      .string({ error })
      .refine((name) => builtIn.includes(name) || isFreeName(name), { error, abort: true })
      .meta(described(builtIn)),
  );
}

export const BackendName = nameAmong(BACKENDS);
export const AgentName = nameAmong(AGENT_BACKENDS);
/** In the plane's answers. */
export const ShownBackend = z.string().meta(described(BACKENDS));

/** Continues a sentence that starts with the field. */
export const unknownBackend = (name: string, known: readonly string[]): string =>
  `cannot be ${quoted(name)}: no runner has an agent of that name.${nearMiss(name, known)} Allowed: ${known.join(', ')}. To add it, run on a runner's machine: ${addCommand(name)}`;
