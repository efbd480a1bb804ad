import { wholeNumber } from '../../protocol/fields.ts';
import { UsageReport } from '../../protocol/usage-report.ts';
import { route } from '../http/route.ts';
import { settingRows, toSettings } from '../settings/store.ts';
import { DAY_MS } from '../time.ts';
import { dayAt } from './days.ts';
import { usageSince } from './store.ts';

export const usageRoute = route(
  {
    method: 'get',
    paths: ['/api/usage'],
    summary: 'Tokens and cost by day, backend and model, over the last 7 days or `days`',
    roles: ['admin', 'client'],
    query: { days: wholeNumber(1, 366).optional() },
    result: UsageReport,
  },
  async ({ db, query: { days = 7 } }) => {
    const { timeZone = 'UTC' } = toSettings(await settingRows(db));
    const today = dayAt(Date.now(), timeZone);
    const rows = await usageSince(db, dayAt(Date.parse(today) - (days - 1) * DAY_MS));
    return { timeZone, today, usage: rows.map((row) => ({ ...row, model: row.model || null })) };
  },
);
