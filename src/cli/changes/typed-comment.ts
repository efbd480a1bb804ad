import type { CommentRequest } from '../../protocol/change.ts';
import { UsageError } from '../exit.ts';

/** As editors and compilers write a place: `a.ts:12`, `./a.ts:12:5:`, `a.ts:12-20` or `a.ts#L12`. */
const PLACE = /^(?!\w+:\/\/)(?:\.\/)?(.+?)(?::|#L)(\d+)(?:-L?(\d+)|:\d+)?:?$/;

/** A comment from its words, of which the first may be its place. */
export function typedComment([first = '', ...rest]: string[]): CommentRequest {
  const [, path, line, lastLine] = (rest.length > 0 || !/\s/.test(first) ? PLACE.exec(first) : null) ?? [];
  const body = (path ? rest : [first, ...rest]).join(' ').trim();
  if (!body)
    throw new UsageError('The comment has no text. Write it after the place, as in: src/app.ts:12 "Rename this"');
  return path
    ? { path, line: Number(line), body: lastLine ? `Lines ${line} to ${lastLine}: ${body}` : body }
    : { body };
}
