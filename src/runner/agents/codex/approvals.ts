// What the server asks to be allowed, in the terms that all the CLIs share.
import { relative } from 'node:path';
import { z } from 'zod';
import { isInside } from '../../../protocol/folders.ts';
import { fieldsOf, listOf, words } from '../event-fields.ts';
import type { PermissionRequest } from '../talk.ts';
import { unwrapped } from './items.ts';
import type { Message } from './rpc.ts';

/** The model may choose the shell. Any other than the system's is a part of what would run, and is shown. */
const SYSTEM_SHELL = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/\w*sh /;

const Params = z.object({
  itemId: words,
  command: words,
  cwd: words,
  networkApprovalContext: z.object({ host: words }).nullish().catch(null),
  additionalPermissions: fieldsOf,
  serverName: words,
  _meta: fieldsOf,
});
type Params = z.infer<typeof Params>;

/** A request only points to its item, which has begun before it. */
export const OpenItem = z.object({
  id: words,
  changes: listOf(z.object({ path: words, kind: z.object({ type: words, move_path: words }), diff: words })),
  server: words,
  tool: words,
  arguments: fieldsOf,
});
export type OpenItem = z.infer<typeof OpenItem>;

export interface Approval {
  /** Absent if we cannot tell exactly what it would do. It is declined then. */
  request?: PermissionRequest;
  result(allow: boolean): object;
}

function ofCommand(params: Params, folder: string): PermissionRequest | undefined {
  const { command, cwd, networkApprovalContext: network, additionalPermissions: rights } = params;
  if (!command) return undefined;
  const detail = [
    network ? `It would connect to ${network.host}.` : "It would run outside Codex's sandbox.",
    Object.keys(rights).length > 0 && `With: ${JSON.stringify(rights)}`,
  ];
  return {
    kind: 'permission',
    call: { name: 'shell', subject: SYSTEM_SHELL.test(command) ? unwrapped(command) : command, effect: 'command' },
    paths: [cwd || folder],
    detail: detail.filter(Boolean).join('\n'),
  };
}

/** The same request reads the same from every worktree. */
const shown = (path: string, folder: string) => (isInside(path, folder) ? relative(folder, path) : path);

function ofPatch({ changes }: OpenItem, folder: string): PermissionRequest | undefined {
  const paths = changes
    .flatMap(({ path, kind }) => [path, kind.move_path])
    .filter(Boolean)
    .map((path) => shown(path, folder));
  if (paths.length === 0) return undefined;
  const sections = changes.map(({ path, kind, diff }) => {
    const destination = kind.move_path && `, move to ${shown(kind.move_path, folder)}`;
    return `${kind.type} ${shown(path, folder)}${destination}:\n${diff}`;
  });
  const subject = paths.join(', ');
  return {
    kind: 'permission',
    call: { name: 'apply_patch', subject, effect: 'edit' },
    paths,
    detail: sections.join('\n'),
  };
}

/** A tool server's own forms are no approvals, and nobody could fill them in. */
function ofTool({ serverName, _meta }: Params, items: Map<string, OpenItem>): PermissionRequest | undefined {
  const [item, another] = [...items.values()].filter(({ server }) => server === serverName);
  if (!item || another || _meta.codex_approval_kind !== 'mcp_tool_call') return undefined;
  const call = {
    name: `${serverName}.${item.tool}`,
    subject: JSON.stringify(item.arguments),
    effect: 'other',
  } as const;
  return { kind: 'permission', call, paths: [] };
}

const decided = (allow: boolean) => ({ decision: allow ? 'accept' : 'decline' });

/** Undefined for a method that is no approval. */
export function approvalOf(message: Message, items: Map<string, OpenItem>, folder: string): Approval | undefined {
  const params = Params.parse(message.params);
  const item = items.get(params.itemId);
  switch (message.method) {
    case 'item/commandExecution/requestApproval':
      return { request: ofCommand(params, folder), result: decided };
    case 'item/fileChange/requestApproval':
      return { request: item && ofPatch(item, folder), result: decided };
    case 'mcpServer/elicitation/request':
      return {
        request: ofTool(params, items),
        result: (allow) => (allow ? { action: 'accept', content: {} } : { action: 'decline', content: null }),
      };
  }
}
