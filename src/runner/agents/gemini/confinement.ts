import { basename } from 'node:path';
import { isInside } from '../../../protocol/folders.ts';
import { tellingName } from '../../files.ts';
import { runsAnyCommand } from '../../sandbox/plan.ts';
import type { Confinement } from '../adapter.ts';
import { regexLiteral } from '../secrets.ts';
import type { TurnRequest } from '../turn.ts';

const APPROVAL_MODES = { read: 'default', edit: 'auto_edit', full: 'yolo' };
const READ_TOOLS = ['read_file', 'read_many_files'];
export const EDIT_TOOLS = ['write_file', 'replace'];
export const SHELL_TOOL = 'run_shell_command';

type Rule = Record<string, string | number | readonly string[]>;

const DENIED = { decision: 'deny', priority: 900 };

/** Gemini's file tools stay inside the folder. A rule sees a path as the model spelt it, so it goes by the last part. */
function denyWriting(path: string, { folder }: TurnRequest): Rule[] {
  // Gemini drops a pattern that has a quantifier after a group.
  const argsPattern = String.raw`(?i)"file_path":"(?:|[^"]*[/\\])${regexLiteral(basename(path))}["/\\]`;
  return isInside(path, folder) ? [{ toolName: EDIT_TOOLS, argsPattern, ...DENIED }] : [];
}

/** Denies any call that names the path. */
function denyReading(path: string, { folder }: TurnRequest): Rule[] {
  const name = tellingName(path, folder);
  return [
    { toolName: [...READ_TOOLS, SHELL_TOOL], argsPattern: String.raw`[^\w.-]${regexLiteral(name)}[^\w.-]`, ...DENIED },
  ];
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
  anyCommand: [{ toolName: SHELL_TOOL, decision: 'allow', priority: 800 }],
  denyWriting,
  denyReading,
  hasSandbox: false,
  apply(rules, { request, scratch }) {
    // An admin policy outranks whatever a project's settings allow.
    const policy =
      rules.length > 0 ? ['--admin-policy', scratch.write('policy.toml', rules.map(toToml).join('\n'))] : [];
    const attached = request.attachmentsFolder ? ['--include-directories', request.attachmentsFolder] : [];
    // Whatever a rule allows, any other mode asks before a command that Gemini finds dangerous.
    const mode = APPROVAL_MODES[runsAnyCommand(request) ? 'full' : request.permissions];
    return { args: [...policy, ...attached, '--approval-mode', mode] };
  },
};

const CHANGES_ASKED = { toolName: [...EDIT_TOOLS, SHELL_TOOL], decision: 'ask_user', priority: 700 };
/** Leaving a plan could change its approval mode. */
const NO_PLANS = { toolName: ['enter_plan_mode', 'exit_plan_mode'], ...DENIED };

/** In two-way mode it tells nothing of a call to a tool that is denied outright, so it asks, and is refused. */
export const askingConfinement: Confinement<Rule> = {
  ...confinement,
  levels: {
    read: [NO_PLANS, CHANGES_ASKED],
    edit: [NO_PLANS, CHANGES_ASKED, { toolName: 'web_fetch', decision: 'allow', priority: 700 }],
    full: [NO_PLANS],
  },
  // Here `auto_edit` would make an edit without a look at the rules.
  apply(rules, context) {
    const { args } = confinement.apply(rules, context);
    return { args: args.map((word) => (word === APPROVAL_MODES.edit ? APPROVAL_MODES.read : word)) };
  },
};
