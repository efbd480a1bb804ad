import { dayAt } from '../decisions/days.ts';
import { spentIn } from '../decisions/gates.ts';
import type { Situation } from '../decisions/why.ts';
import { variablesOf } from '../env.ts';
import type { RouteContext } from '../http/route.ts';
import { folderLocks } from '../store/job-lookup.ts';
import { runnersWithLoad } from '../store/runners.ts';
import { settingRows, toSettings } from '../store/settings.ts';
import { usageSince } from '../store/usage.ts';

/** All that `why` needs to know beside the job. */
export async function readSituation({ db, env }: RouteContext): Promise<Situation> {
  const now = Date.now();
  const [fleet, [locks, rows]] = await Promise.all([runnersWithLoad(db), db.batch([folderLocks(db), settingRows(db)])]);
  const settings = toSettings(rows);
  const spentToday = settings.dayBudget && spentIn(await usageSince(db, dayAt(now, settings.timeZone)));
  return { ...fleet, locks, settings, spentToday, variables: variablesOf(env), now };
}
