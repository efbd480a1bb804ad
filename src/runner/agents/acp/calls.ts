// A tool call as the protocol tells it, piece by piece, in terms that all the CLIs share.
import { resolve } from 'node:path';
import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk/unstable';
import { isPlainObject } from '../../../protocol/fields.ts';
import { shellWord } from '../../../protocol/text.ts';
import type { PermissionRequest } from '../talk.ts';
import type { ToolCall } from '../tool-use.ts';

export type CallFacts = ToolCallUpdate & { rawInput: Record<string, unknown> };

const EFFECTS: Record<ToolKind, ToolCall['effect']> = {
  ...{ read: 'read', search: 'read', think: 'read', fetch: 'read' },
  ...{ edit: 'edit', delete: 'edit', move: 'edit' },
  ...{ execute: 'command', switch_mode: 'other', other: 'other' },
};
const FILE_FIELD = /^(\w*(path|file)|source|destination)$/i;
const FOLDER_FIELDS = ['workdir', 'cwd'];
/** What a command's arguments may hold beside these, a person must see. */
const COMMAND_FIELDS = ['command', 'description', 'timeout', ...FOLDER_FIELDS];

/** An update has only what has changed. One that asks about a part of a call may call that part `other`. */
export function merged(known: CallFacts | undefined, update: ToolCallUpdate): CallFacts {
  const given = Object.fromEntries(Object.entries(update).filter(([, value]) => value != null));
  return {
    ...known,
    ...given,
    toolCallId: update.toolCallId,
    kind: update.kind === 'other' ? (known?.kind ?? 'other') : (update.kind ?? known?.kind),
    locations: update.locations?.length ? update.locations : known?.locations,
    rawInput: { ...known?.rawInput, ...(isPlainObject(update.rawInput) && update.rawInput) },
  };
}

export const textOf = ({ content }: ToolCallUpdate): string =>
  (content ?? [])
    .flatMap((part) => (part.type === 'content' && part.content.type === 'text' ? part.content.text : []))
    .join('\n');

const diffsOf = ({ content }: CallFacts) => (content ?? []).filter((part) => part.type === 'diff');

const strings = (values: unknown[]) => values.filter((value): value is string => typeof value === 'string' && !!value);

const asJson = (fields: [string, unknown][]) =>
  fields.length > 0 ? JSON.stringify(Object.fromEntries(fields), null, 2) : undefined;

function commandOf({ rawInput: { command } }: CallFacts): string | undefined {
  if (Array.isArray(command)) return command.map((word) => shellWord(String(word))).join(' ');
  return strings([command])[0];
}

function filesOf(facts: CallFacts): string[] {
  const inInput = Object.entries(facts.rawInput).flatMap(([field, value]) => (FILE_FIELD.test(field) ? [value] : []));
  return strings([...[...(facts.locations ?? []), ...diffsOf(facts)].map(({ path }) => path), ...inInput]);
}

/** Whether it says yet what it is to do. An agent may announce a call while its model still writes the arguments. */
export const isSpelledOut = (facts: CallFacts): boolean =>
  (facts.status ?? 'pending') !== 'pending' || Boolean(facts.kind === 'execute' ? commandOf(facts) : filesOf(facts)[0]);

export function describe(facts: CallFacts, folder: string): PermissionRequest {
  const { rawInput } = facts;
  const [kind, title] = [facts.kind ?? 'other', facts.title ?? ''];
  const input = Object.entries(rawInput);
  const request = (effect: ToolCall['effect'], subject: string, paths: string[], detail?: string) => ({
    kind: 'permission' as const,
    call: { name: facts.name ?? kind, subject, effect },
    paths,
    detail,
  });
  // The `..` stay in, as where they lead depends on the links before them.
  const absolute = (path: string) => (path.split('/').includes('..') ? path : resolve(folder, path));
  if (kind === 'execute') {
    const command = commandOf(facts);
    const others = input.filter(([field]) => !COMMAND_FIELDS.includes(field));
    const place = strings(FOLDER_FIELDS.map((field) => rawInput[field])).slice(0, 1);
    // A title may be a mere summary, so it counts as the command only where nothing else does.
    const effect = command || others.length === 0 ? 'command' : 'other';
    return request(effect, command ?? title, place.map(absolute), asJson(others));
  }
  const paths = [...new Set(filesOf(facts).map(absolute))];
  const effect = EFFECTS[kind];
  if (effect === 'other') return request(effect, title, paths, asJson(input) ?? textOf(facts));
  const written =
    strings([rawInput.diff])[0] ??
    diffsOf(facts)
      .map(({ newText }) => newText)
      .join('\n');
  return request(effect, paths[0] ?? title, paths, effect === 'edit' ? written || asJson(input) : undefined);
}
