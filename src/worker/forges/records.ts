// Forges as the API and the inbox show them.
import type { Forge } from '../../protocol/forge.ts';
import type { InboxItem } from '../../protocol/inbox.ts';
import type { RouteContext } from '../http/route.ts';
import { iso, isoOrNull } from '../time.ts';
import { waitsForPerson } from './rules.ts';
import type { ForgeRow } from './schema.ts';
import { allForges } from './store.ts';

/** An outage that lasts this long may not pass by itself. */
const LONG_OUTAGE_MS = 2 * 3_600_000;

export function forgeRecord(forge: ForgeRow): Forge {
  const { id, kind, url, repo, label, job, account, error, errorKind } = forge;
  return {
    ...{ id, kind, url, repo, label, job, account, error, errorKind },
    cloneUrl: forge.remotes[0] ?? '',
    webhookUrl: `${forge.planeOrigin}/api/forges/${id}/webhook`,
    errorSince: isoOrNull(forge.errorSince),
    createdAt: iso(forge.createdAt),
  };
}

export async function forgeItems({ db }: RouteContext): Promise<InboxItem[]> {
  return (await allForges(db)).flatMap(({ id, repo, error, errorKind, errorSince }) =>
    error && errorSince && (waitsForPerson(errorKind) || Date.now() - errorSince >= LONG_OUTAGE_MS)
      ? { kind: 'forge' as const, id, title: repo, text: error, since: iso(errorSince), path: '/settings' }
      : [],
  );
}
