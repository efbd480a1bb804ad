import { isPlainObject } from '../../protocol/fields.ts';
import type { ProblemDocument } from '../../protocol/problem.ts';
import { errorCode, errorMessage } from '../errors.ts';

/** Why an exchange got no reply, as one line with the fix. */
export class Trouble extends Error {
  constructor(
    readonly kind: 'unreachable' | 'not_a_plane' | 'token' | 'name_taken' | 'refused',
    message: string,
  ) {
    super(message.replace(/[\s\p{Cc}]+/gu, ' '));
  }
}

export function unreachable(url: string, error: unknown): Trouble {
  const cause = (error instanceof Error && error.cause) || error;
  const code = errorCode(cause);
  return new Trouble(
    'unreachable',
    `Cannot reach the plane at ${url} (${typeof code === 'string' ? code : errorMessage(cause)}). Start it with bifrost serve, or correct BIFROST_URL. Running jobs go on, and the runner keeps trying.`,
  );
}

export const notAPlane = (url: string, status: number): Trouble =>
  status >= 500
    ? unreachable(url, `HTTP ${status}`)
    : new Trouble(
        'not_a_plane',
        `${url} does not answer as a Bifrost plane (HTTP ${status}). Set BIFROST_URL to the plane's address, with no path. The runner keeps trying.`,
      );

export const isProblem = (body: unknown): body is ProblemDocument =>
  isPlainObject(body) && typeof body.code === 'string' && typeof body.detail === 'string';

export function refused(url: string, { code, status, detail }: ProblemDocument): Trouble {
  if (code === 'not_found') return notAPlane(url, status);
  if (code === 'unauthorized' || code === 'forbidden') {
    const fix = "Set BIFROST_TOKEN to the plane's admin token or to this runner's own.";
    return new Trouble(
      'token',
      `The plane at ${url} refused the token. ${detail.includes('BIFROST_TOKEN') ? detail : `${detail} ${fix}`}`,
    );
  }
  if (code === 'name_taken') {
    const fix = detail.includes('BIFROST_RUNNER_NAME') ? '' : 'Give this one another BIFROST_RUNNER_NAME.';
    return new Trouble('name_taken', `${detail} ${fix} The runner keeps trying.`);
  }
  return new Trouble('refused', `The plane at ${url} answered ${status}: ${detail} The runner keeps trying.`);
}
