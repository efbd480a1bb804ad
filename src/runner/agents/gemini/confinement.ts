import { basename, dirname } from 'node:path';
import { isInside } from '../../../protocol/folders.ts';
import type { Confinement } from '../adapter.ts';
import { regexLiteral } from '../secrets.ts';

const APPROVAL_MODES = { read: 'default', edit: 'auto_edit', full: 'yolo' };
export const EDIT_TOOLS = ['write_file', 'replace'];
export const SHELL_TOOL = 'run_shell_command';

type Rule = Record<string, string | number | readonly string[]>;

const DENIED = { decision: 'deny', priority: 900 };

/** Gemini's file tools stay inside the folder. A rule sees a path as the model spelt it, so it goes by the last part. */
function denyingFileTools(toolName: string[], path: string, folder: string): Rule[] {
  // Gemini drops a pattern that has a quantifier after a group.
  const argsPattern = String.raw`(?i)"file_path":"(?:|[^"]*[/\\])${regexLiteral(basename(path))}["/\\]`;
  return isInside(path, folder) ? [{ toolName, argsPattern, ...DENIED }] : [];
}

/** These values are spelt the same in JSON and in TOML. */
const toToml = (rule: Rule) =>
  `[[rule]]\n${Object.entries(rule)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('')}`;

export const confinement: Confinement<Rule> = {
  levels: {
    read: [{ toolName: [...EDIT_TOOLS, SHELL_TOOL], ...DENIED }],
    edit: [{ toolName: SHELL_TOOL, decision: 'deny', priority: 700 }],
    full: [],
  },
  allowCommand: (commandPrefix) => [{ toolName: SHELL_TOOL, commandPrefix, decision: 'allow', priority: 800 }],
  denyWriting: (path, { folder }) => denyingFileTools(EDIT_TOOLS, path, folder),
  denyReading: (file, { folder }) => [
    ...denyingFileTools(['read_file'], file, folder),
    { toolName: SHELL_TOOL, argsPattern: regexLiteral(`${basename(dirname(file))}/${basename(file)}`), ...DENIED },
  ],
  hasSandbox: false,
  apply(rules, { request, scratch }) {
    // An admin policy outranks whatever a project's settings allow.
    const policy =
      rules.length > 0 ? ['--admin-policy', scratch.write('policy.toml', rules.map(toToml).join('\n'))] : [];
    return { args: [...policy, '--approval-mode', APPROVAL_MODES[request.permissions]] };
  },
};
