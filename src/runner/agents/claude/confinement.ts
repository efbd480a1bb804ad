import type { Invocation, TurnContext } from '../adapter.ts';
import { settingsFolders } from '../confinement.ts';
import type { TurnRequest } from '../turn.ts';
import { projectPlugin, promptForPlugin } from './project-plugin.ts';

const WEB_TOOLS = ['WebSearch', 'WebFetch'];
const EDIT_TOOLS = ['Write', 'Edit', 'NotebookEdit'];
const COMMAND_TOOLS = ['Bash', 'PowerShell', 'Monitor'];
/** These change the repository, or start work elsewhere, with no question asked. */
const OTHER_CHANGING_TOOLS = ['EnterWorktree', 'RemoteTrigger', 'CronCreate'];

/** A rule's path is a gitignore pattern, and `//` starts an absolute one. */
function editRules(path: string): string[] {
  const posix = process.platform === 'win32' ? `/${path.replace(':', '').replaceAll('\\', '/')}` : path;
  const pattern = posix.replace(/[\\*?[\]]/g, '\\$&');
  return [`Edit(/${pattern})`, `Edit(/${pattern}/**)`];
}

function rules(request: TurnRequest): { mode: string; allow: string[]; deny: string[] } {
  const protect = request.protectedPaths.flatMap(editRules);
  switch (request.permissions) {
    case 'read':
      return { mode: 'default', allow: WEB_TOOLS, deny: [...EDIT_TOOLS, ...COMMAND_TOOLS, ...OTHER_CHANGING_TOOLS] };
    case 'edit':
      return {
        mode: 'acceptEdits',
        allow: [...WEB_TOOLS, ...request.allowedCommands.map((command) => `Bash(${command}:*)`)],
        deny: [...protect, ...settingsFolders(request).flatMap(editRules)],
      };
    case 'full':
      // Claude refuses to bypass its checks as root, so there the tools are allowed by name.
      return process.getuid?.() === 0
        ? {
            mode: 'acceptEdits',
            allow: [...WEB_TOOLS, ...EDIT_TOOLS, ...COMMAND_TOOLS, 'Read', 'Skill'],
            deny: protect,
          }
        : { mode: 'bypassPermissions', allow: [], deny: protect };
  }
}

export function claudePermissions({ request, scratch }: TurnContext): Invocation {
  const { mode, allow, deny } = rules(request);
  const args = [
    ...['--permission-mode', mode],
    ...(allow.length > 0 ? ['--allowedTools', ...allow] : []),
    ...(deny.length > 0 ? ['--disallowedTools', ...deny] : []),
  ];
  if (request.permissions === 'full') return { args };
  // A project's settings can run commands (hooks, MCP servers, key helpers), and an earlier job may have written them.
  // Leaving them out would also lose CLAUDE.md and the project's commands, so those are handed over separately.
  const plugin = projectPlugin(request.folder, scratch);
  return {
    args: [
      ...args,
      '--setting-sources',
      'user',
      '--add-dir',
      request.folder,
      ...(plugin ? ['--plugin-dir', plugin] : []),
    ],
    stdin: promptForPlugin(request.prompt, request.folder),
    variables: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' },
  };
}
