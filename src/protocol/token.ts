import { z } from 'zod';
import { fields, Name, oneOf } from './fields.ts';
import { shellWord } from './text.ts';

export const ROLES = ['admin', 'client', 'runner'] as const;
export type Role = (typeof ROLES)[number];

/** A runner's token acts for the runner that `runner` names, or else for the one that has the token's name. */
export const TokenRequest = fields({ role: oneOf(ROLES), name: Name.optional(), runner: Name.optional() }).superRefine(
  ({ role, name, runner }, context) => {
    if (!name && !runner) context.addIssue({ code: 'custom', path: ['name'], message: 'is required.' });
    if (runner && role !== 'runner') {
      context.addIssue({ code: 'custom', path: ['runner'], message: 'goes only with the role runner.' });
    }
  },
);
export type TokenRequest = z.output<typeof TokenRequest>;

export const Token = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  runner: z.string().nullable(),
  createdAt: z.iso.datetime(),
  revokedAt: z.iso.datetime().nullable(),
});
export type Token = z.infer<typeof Token>;

/** The secret is shown this once. The plane keeps its hash. */
export const NewToken = Token.extend({ token: z.string() });
export type NewToken = z.infer<typeof NewToken>;

/** The shell line that starts the runner which this token is for. */
export function joinCommand(url: string, { token, runner, name }: NewToken): string {
  const variables = { BIFROST_URL: url, BIFROST_TOKEN: token, BIFROST_RUNNER_NAME: runner ?? name };
  const assignments = Object.entries(variables).map(([variable, value]) => `${variable}=${shellWord(value)}`);
  return `${assignments.join(' ')} bifrost runner`;
}
