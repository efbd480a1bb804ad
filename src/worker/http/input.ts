import type { z } from 'zod';
import { decodeText } from '../../protocol/decode.ts';
import { check } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';

/** A client that is cut off while it sends sees a reset and not our answer, so this much is read and thrown away. */
const DISCARD_BYTES = 64_000_000;

export async function readBytes(request: Request, maxBytes: number): Promise<Uint8Array> {
  if (Number(request.headers.get('content-length') ?? Infinity) <= maxBytes) return request.bytes();
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of request.body ?? []) {
    bytes += piece.length;
    if (bytes <= maxBytes) pieces.push(piece);
    if (bytes > DISCARD_BYTES) break;
  }
  if (bytes <= maxBytes) return new Blob(pieces).bytes();
  const advice = 'Send fewer jobs at once, or put long material in a file that the prompt names.';
  throw problem('too_large', `The body is over the limit of ${maxBytes} bytes. ${advice}`);
}

/** The body as text, whatever its content type: curl calls JSON a form unless told otherwise. */
export async function readBody(request: Request, maxBytes: number): Promise<string> {
  const bytes = await readBytes(request, maxBytes);
  try {
    return decodeText(bytes, 'The body');
  } catch (error) {
    throw problem('malformed_json', (error as Error).message);
  }
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}

/** An empty text is an empty object, so a request whose fields are all optional needs no body. */
export function parseJson(text: string): unknown {
  let json: unknown;
  try {
    json = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw problem('malformed_json', `The body is not JSON: ${(error as Error).message}`);
  }
  if (isDeeperThan(json, LIMITS.jsonDepth)) {
    throw problem('invalid_request', `The body is nested more than ${LIMITS.jsonDepth} levels deep.`);
  }
  return json;
}

export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown, whole: string): z.output<Schema> {
  const checked = check(schema, input, whole);
  if (!checked.errors) return checked.value;
  const errors = checked.errors.map(({ field, message }) => ({ field, message }));
  throw problem('invalid_request', errors.map(({ message }) => message).join(' '), errors);
}

/** The query's parameters. A blank one counts as absent, and a repeated one as a list with commas. */
export function queryOf(url: URL): Record<string, string> {
  const given = [...url.searchParams].filter(([, value]) => value);
  const byName = [...Map.groupBy(given, ([name]) => name)];
  return Object.fromEntries(byName.map(([name, pairs]) => [name, pairs.map(([, value]) => value).join(',')]));
}

export function requireUpgrade(request: Request): void {
  if (request.headers.get('upgrade')?.toLowerCase() === 'websocket') return;
  throw problem('invalid_request', 'This route opens a WebSocket, so it needs the header "Upgrade: websocket".');
}
