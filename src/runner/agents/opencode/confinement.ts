// Left to itself, OpenCode asks for nothing, and runs the servers that a project names.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { tellingName } from '../../files.ts';
import type { Confinement } from '../adapter.ts';
import type { TurnRequest } from '../turn.ts';

type Rule = [permission: string, pattern: string, action: 'allow' | 'ask' | 'deny'];

const ASKING: Rule[] = [
  // An MCP server's tools, and any path outside the folder.
  ['*_*', '*', 'ask'],
  ['edit', '*', 'ask'],
  ['bash', '*', 'ask'],
  ['plan_*', '*', 'deny'],
  // What a subagent asks is not passed on, so it would wait for ever.
  ['task', '*', 'deny'],
];

/** A rule sees a path from the top of the repository, or of the file system. */
const denying =
  (permission: string) =>
  (path: string, { folder }: TurnRequest): Rule[] =>
    [relative(folder, path), `*${basename(dirname(path))}/${basename(path)}`]
      .flatMap((pattern) => [pattern, `${pattern}/*`])
      .map((pattern) => [permission, pattern, 'deny']);

function permissionsOf(rules: Rule[]): string {
  const permissions: Record<string, Record<string, string>> = {};
  for (const [permission, pattern, action] of rules)
    permissions[permission] = { ...permissions[permission], [pattern]: action };
  // A lone word replaces the owner's rules for a tool, where an object would be merged with them.
  const shortest = (patterns: Record<string, string>) =>
    Object.keys(patterns).join() === '*' ? patterns['*'] : patterns;
  return JSON.stringify(Object.fromEntries(Object.entries(permissions).map(([name, each]) => [name, shortest(each)])));
}

function settingsOf({ environment, folder, permissions }: TurnRequest): string {
  const own = JSON.parse(stripJsonComments(environment.OPENCODE_CONFIG_CONTENT || '{}', { trailingCommas: true }));
  const instructions = ['AGENTS.md', 'CLAUDE.md'].map((name) => join(folder, name)).find(existsSync) ?? [];
  return JSON.stringify({
    ...own,
    experimental: { ...own.experimental, continue_loop_on_deny: true },
    // Formatters and language servers run the project's code. Its instructions would go with its settings.
    ...(permissions !== 'full' && {
      formatter: false,
      lsp: false,
      instructions: [own.instructions ?? [], instructions].flat(),
    }),
  });
}

export const confinement: Confinement<Rule> = {
  levels: {
    // It does not ask about a line with no program in it, such as `> file`.
    read: [...ASKING, ['bash', '*', 'deny']],
    edit: ASKING,
    full: [
      ['external_directory', '*', 'allow'],
      ['doom_loop', '*', 'allow'],
    ],
  },
  // It asks, and is told yes.
  allowCommand: () => [],
  anyCommand: [],
  denyWriting: denying('edit'),
  denyReading: (path, request) => [
    ...denying('read')(path, request),
    // Under `read`, a further rule would bring the tool back.
    ...(request.permissions === 'read'
      ? []
      : [['bash', `*${tellingName(path, request.folder)}*`, 'deny'] satisfies Rule]),
  ],
  hasSandbox: false,
  apply: (rules, { request }) => ({
    args: [],
    variables: {
      OPENCODE_PERMISSION: permissionsOf(rules),
      OPENCODE_CONFIG_CONTENT: settingsOf(request),
      ...(request.permissions !== 'full' && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
      // It serves its whole API on loopback, where any user of the machine could approve a request.
      OPENCODE_SERVER_PASSWORD: randomUUID(),
      // Only its log tells that it is waiting out a limit.
      OPENCODE_PRINT_LOGS: '1',
      OPENCODE_LOG_LEVEL: 'ERROR',
    },
  }),
};
