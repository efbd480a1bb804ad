import { stripVTControlCharacters } from 'node:util';
import type { Backend } from '../../protocol/backends.ts';
import type { ErrorKind } from '../../protocol/job-status.ts';
import { cutMiddle } from '../../protocol/text.ts';
import { adapterOf } from '../agents/adapters.ts';
import { isModelOnly, readKind, ZERO_QUOTA } from './kind.ts';
import { readReset } from './reset.ts';

/** The cause is near the start or the end of a failure's text, and reading more would only cost time. */
const READ_CHARS = 40_000;

export interface Failure {
  backend: Backend;
  /** What the CLI said of its failure. Never the answer of a turn that succeeded. */
  text: string;
  /** The kind, where something other than the text has told it. */
  knownKind?: ErrorKind;
  /** Epoch milliseconds. */
  now: number;
  /** The IANA zone of a clock time that names none. */
  zone: string;
}

export interface Explanation {
  kind: ErrorKind | null;
  /** The stated reset, in epoch milliseconds and never before `now`. */
  retryAt: number | null;
  /** The limit is on one model, and the account's other models still work. */
  modelOnly: boolean;
}

/** Undoes colours, typographic marks and the escapes of JSON that was quoted inside JSON. */
const plain = (text: string): string =>
  stripVTControlCharacters(cutMiddle(text, READ_CHARS))
    .replace(/\\+([nrt"])?/g, (slashes, letter) => (letter === '"' ? '"' : letter ? '\n' : slashes))
    .replace(/[‘’]/g, "'")
    .replace(/[^\S\n]+/g, ' ');

export function explainFailure({ backend, text, knownKind, now, zone }: Failure): Explanation {
  const message = plain(text);
  const wording = backend === 'shell' ? {} : adapterOf({ backend }).wording;
  const kind = knownKind ?? readKind(message, wording);
  const canWait = kind === 'rate_limit' || kind === 'overloaded' || (kind === 'billing' && !ZERO_QUOTA.test(message));
  return {
    kind,
    retryAt: canWait ? readReset(message, now, zone) : null,
    modelOnly: kind === 'rate_limit' && isModelOnly(message, wording),
  };
}
