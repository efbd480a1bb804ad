import { notAPlane, type PlaneUnreachable } from '../../client/faults.ts';
import { Problem } from '../../protocol/problem.ts';

/** Why an exchange got no reply, as one line with the fix. */
export class Trouble extends Error {
  constructor(
    readonly kind: 'unreachable' | 'not_a_plane' | 'token' | 'name_taken' | 'exhausted' | 'refused',
    message: string,
  ) {
    super(message.replace(/[\s\p{Cc}]+/gu, ' '));
  }
}

function unanswered({ reason, message }: PlaneUnreachable): Trouble {
  if (reason === 'not_a_plane') {
    const fix = "BIFROST_URL is the plane's address, with no path.";
    return new Trouble('not_a_plane', `${message} ${fix} The runner keeps trying.`);
  }
  const fix = reason === 'refused' ? 'Start it with bifrost serve, or correct BIFROST_URL.' : '';
  return new Trouble('unreachable', `${message} ${fix} Running jobs go on, and the runner keeps trying.`);
}

export function troubleOf(url: string, error: Problem | PlaneUnreachable): Trouble {
  if (!(error instanceof Problem)) return unanswered(error);
  const { code, status, detail } = error.document;
  if (code === 'not_found') return unanswered(notAPlane(url, `HTTP ${status}`));
  if (code === 'unauthorized' || code === 'forbidden') {
    const fix = detail.includes('BIFROST_TOKEN')
      ? ''
      : " Set BIFROST_TOKEN to the plane's admin token or to this runner's own.";
    return new Trouble('token', `The plane at ${url} refused the token. ${detail}${fix}`);
  }
  if (code === 'name_taken') {
    const fix = detail.includes('BIFROST_RUNNER_NAME') ? '' : 'Give this one another BIFROST_RUNNER_NAME.';
    return new Trouble('name_taken', `${detail} ${fix} The runner keeps trying.`);
  }
  const kind = code === 'quota_spent' || code === 'database_full' ? 'exhausted' : 'refused';
  return new Trouble(kind, `The plane at ${url} answered ${status}: ${detail} The runner keeps trying.`);
}
