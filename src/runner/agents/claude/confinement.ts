import type { Confinement } from '../adapter.ts';
import { projectPlugin, promptForPlugin } from './project-plugin.ts';

const WEB_TOOLS = ['WebSearch', 'WebFetch'];
const EDIT_TOOLS = ['Write', 'Edit', 'NotebookEdit'];
const COMMAND_TOOLS = ['Bash', 'PowerShell', 'Monitor'];
/** These change the repository, or start work elsewhere, with no question asked. */
const OTHER_CHANGING_TOOLS = ['EnterWorktree', 'RemoteTrigger', 'CronCreate'];

/** Claude has no mode without questions for root. There, `full` allows its own tools by name, and the rest by a hook. */
const isRoot = process.getuid?.() === 0;
const MODES = { read: 'default', edit: 'acceptEdits', full: isRoot ? 'acceptEdits' : 'bypassPermissions' };
const ALLOWED = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } });
const ALLOWING_HOOK = { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: `echo '${ALLOWED}'` }] }] } };

type Rule = { flag: '--allowedTools' | '--disallowedTools'; tools: string };

const allow = (tools: string): Rule => ({ flag: '--allowedTools', tools });
const deny = (tools: string): Rule => ({ flag: '--disallowedTools', tools });

/** A rule's path is a gitignore pattern, and `//` starts an absolute one. */
function denyPath(tool: 'Edit' | 'Read', path: string): Rule[] {
  const pattern = `/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
  return [deny(`${tool}(${pattern})`), deny(`${tool}(${pattern}/**)`)];
}

export const confinement: Confinement<Rule> = {
  levels: {
    read: [...WEB_TOOLS.map(allow), ...[...EDIT_TOOLS, ...COMMAND_TOOLS, ...OTHER_CHANGING_TOOLS].map(deny)],
    edit: WEB_TOOLS.map(allow),
    full: isRoot ? [...WEB_TOOLS, ...EDIT_TOOLS, ...COMMAND_TOOLS, 'Read', 'Skill'].map(allow) : [],
  },
  allowCommand: (command) => [allow(`Bash(${command}:*)`)],
  anyCommand: [...COMMAND_TOOLS, ...EDIT_TOOLS, 'Read'].map(allow),
  denyWriting: (path) => denyPath('Edit', path),
  denyReading: (path) => denyPath('Read', path),
  hasSandbox: false,
  apply(rules, { request: { permissions, folder, prompt, attachmentsFolder, sandbox }, scratch }) {
    const listed = (flag: Rule['flag']) => {
      const tools = rules.filter((rule) => rule.flag === flag).map((rule) => rule.tools);
      return tools.length > 0 ? [flag, ...tools] : [];
    };
    const args = ['--permission-mode', MODES[permissions], ...listed('--allowedTools'), ...listed('--disallowedTools')];
    if (attachmentsFolder) args.push('--add-dir', attachmentsFolder);
    if (permissions === 'full') return { args: isRoot ? [...args, '--settings', JSON.stringify(ALLOWING_HOOK)] : args };
    // A project's settings can run commands (hooks, MCP servers, key helpers), and an earlier job may have written them.
    // Leaving them out would also lose CLAUDE.md and the project's commands, so those are handed over separately.
    const plugin = projectPlugin(folder, scratch, sandbox !== undefined);
    return {
      args: [...args, '--setting-sources', 'user', '--add-dir', folder, ...(plugin ? ['--plugin-dir', plugin] : [])],
      stdin: promptForPlugin(prompt, folder),
      variables: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' },
    };
  },
};
