// A request as a person is shown it.
import { createHash, randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { withNothingHidden } from '../../protocol/asking.ts';
import { isInside } from '../../protocol/folders.ts';
import { type AskedQuestion, TALK_LIMITS } from '../../protocol/talk.ts';
import { cutEnd, cutMiddle } from '../../protocol/text.ts';
import type { Secrets } from '../agents/secrets.ts';
import type { PermissionRequest, Request } from '../agents/talk.ts';
import { paragraphs } from '../attempt/prompt.ts';

const OPTION_CHARS = 1000;
const TOOL_CHARS = 200;

/** Paths are given from the job's folder, so that the same request reads the same from any worktree. */
function whatWouldRun({ call, paths, detail }: PermissionRequest, folder: string): string {
  const short = (path: string) => (path.startsWith('/') && isInside(path, folder) ? relative(folder, path) : path);
  const subject = paths.includes(call.subject) ? short(call.subject) || '.' : call.subject;
  const others = paths.filter((path) => path !== call.subject && !['', '.'].includes(short(path))).map(short);
  const label = call.effect === 'command' ? 'In' : 'Files';
  return paragraphs(subject, others.length > 0 && `${label}: ${others.join(', ')}`, detail);
}

/** A permission's text is never cut, so it may be too long to send. */
export function questionFor(request: Request, folder: string, secrets: Secrets): AskedQuestion {
  const id = randomUUID();
  if (request.kind === 'question') {
    const options = request.options.slice(0, TALK_LIMITS.options);
    return {
      id,
      kind: 'question',
      text: cutMiddle(secrets.mask(request.text), TALK_LIMITS.questionChars),
      options: options.map((option) => cutEnd(secrets.mask(option), OPTION_CHARS)),
    };
  }
  const { name } = request.call;
  const text = whatWouldRun(request, folder);
  const key = createHash('sha256')
    .update(JSON.stringify([name, text]))
    .digest('base64url');
  const tool = cutEnd(withNothingHidden(secrets.mask(name)), TOOL_CHARS);
  return {
    id,
    kind: 'permission',
    text: withNothingHidden(secrets.mask(text)),
    options: [],
    tool,
    key: key.slice(0, 22),
  };
}
