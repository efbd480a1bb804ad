import { capReached } from '../../protocol/budget.ts';
import { variablesOf } from '../env.ts';
import { runnersWithLoad } from '../fleet/store.ts';
import type { RouteContext } from '../http/route.ts';
import { folderLocks } from '../jobs/store.ts';
import { settingRows, toSettings } from '../settings/store.ts';
import { dayAt } from '../usage/days.ts';
import { spentIn } from '../usage/rules.ts';
import { usageSince } from '../usage/store.ts';
import type { Situation } from './why.ts';

/** All that `why` needs to know beside the job. */
export async function readSituation({ db, env }: Pick<RouteContext, 'db' | 'env'>): Promise<Situation> {
  const now = Date.now();
  const [fleet, [locks, rows]] = await Promise.all([runnersWithLoad(db), db.batch([folderLocks(db), settingRows(db)])]);
  const settings = toSettings(rows);
  const spentToday = settings.dayBudget && spentIn(await usageSince(db, dayAt(now, settings.timeZone)));
  return {
    ...fleet,
    locks: new Map(locks.map((lock) => [lock.id, lock])),
    settings,
    dayCap: capReached(settings.dayBudget, spentToday),
    variables: variablesOf(env),
    now,
  };
}
