import { basename } from 'node:path';
import { isInside } from '../../../protocol/folders.ts';
import type { TurnContext } from '../adapter.ts';
import { settingsFolders } from '../confinement.ts';
import { regexLiteral } from '../secrets.ts';
import type { TurnRequest } from '../turn.ts';

const APPROVAL_MODES = { read: 'default', edit: 'auto_edit', full: 'yolo' };
export const EDIT_TOOLS = ['write_file', 'replace'];
export const SHELL_TOOL = 'run_shell_command';

type Rule = Record<string, string | number | readonly string[]>;

/** Gemini's file tools stay inside the folder. A rule sees a path as the model spelt it, so it goes by the last part. */
function protecting(paths: readonly string[], request: TurnRequest): Rule[] {
  return paths
    .filter((path) => isInside(path, request.folder))
    .map((path) => {
      // Gemini drops a pattern that has a quantifier after a group.
      const argsPattern = String.raw`(?i)"file_path":"(?:|[^"]*[/\\])${regexLiteral(basename(path))}["/\\]`;
      return { toolName: EDIT_TOOLS, argsPattern, decision: 'deny', priority: 900 };
    });
}

function rules(request: TurnRequest): Rule[] {
  const { permissions, allowedCommands, protectedPaths } = request;
  if (permissions === 'full') return protecting(protectedPaths, request);
  if (permissions === 'read') return [{ toolName: [...EDIT_TOOLS, SHELL_TOOL], decision: 'deny', priority: 900 }];
  return [
    ...protecting([...protectedPaths, ...settingsFolders(request)], request),
    ...allowedCommands.map((commandPrefix) => ({
      toolName: SHELL_TOOL,
      commandPrefix,
      decision: 'allow',
      priority: 800,
    })),
    { toolName: SHELL_TOOL, decision: 'deny', priority: 700 },
  ];
}

/** These values are spelt the same in JSON and in TOML. */
const toToml = (rule: Rule) =>
  `[[rule]]\n${Object.entries(rule)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('')}`;

export function geminiPermissions({ request, scratch }: TurnContext): string[] {
  const policy = rules(request).map(toToml).join('\n');
  // An admin policy outranks whatever a project's settings allow.
  const policyArgs = policy ? ['--admin-policy', scratch.write('policy.toml', policy)] : [];
  return [...policyArgs, '--approval-mode', APPROVAL_MODES[request.permissions]];
}
