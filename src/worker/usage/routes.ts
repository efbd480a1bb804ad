import { wholeNumber } from '../../protocol/fields.ts';
import { UsageReport } from '../../protocol/usage-report.ts';
import { route } from '../http/route.ts';
import { settingRows, toSettings } from '../settings/store.ts';
import { DAY_MS } from '../time.ts';
import { dayAt } from './days.ts';
import { byPerson } from './rules.ts';
import { usageSince } from './store.ts';

export const usageRoute = route(
  {
    method: 'get',
    paths: ['/api/usage'],
    summary: 'Tokens and cost by day, backend, model and person, over the last 7 days or `days`',
    roles: ['admin', 'client'],
    query: { days: wholeNumber(1, 366).optional() },
    result: UsageReport,
  },
  async ({ db, query: { days = 7 } }) => {
    const { timeZone = 'UTC' } = toSettings(await settingRows(db));
    const today = dayAt(Date.now(), timeZone);
    const rows = await usageSince(db, dayAt(Date.parse(today) - (days - 1) * DAY_MS));
    const usage = rows.map(({ people: _, ...row }) => ({ ...row, model: row.model || null }));
    return { timeZone, today, usage, people: rows.flatMap(byPerson) };
  },
);
