// A notification as each kind of receiver takes it. Only the headline is ours. The text holds users' and agents' words,
// so it goes where the receiver shows it as it is, and never into a header.
import type { Notification, NotificationFormat } from '../../protocol/notification.ts';
import { cutEnd } from '../../protocol/text.ts';
import type { TargetRow } from './schema.ts';

interface Form {
  headers: Record<string, string>;
  body: string;
}

const STYLES: Record<Notification['type'], { headline: string; tag: string; isUrgent?: true }> = {
  done: { headline: 'Job done', tag: 'white_check_mark' },
  failed: { headline: 'Job failed', tag: 'x', isUrgent: true },
  rate_limited: { headline: 'Job rate-limited', tag: 'hourglass' },
  approval_needed: { headline: 'Approval needed', tag: 'raised_hand', isUrgent: true },
  runner_offline: { headline: 'Runner offline', tag: 'electric_plug', isUrgent: true },
  run_completed: { headline: 'Run completed', tag: 'white_check_mark' },
  run_failed: { headline: 'Run failed', tag: 'x', isUrgent: true },
  database_filling: { headline: 'Database nearly full', tag: 'floppy_disk', isUrgent: true },
  test: { headline: 'Test', tag: 'bell' },
};

const SLACK_SECTION_CHARS = 3000;
const DISCORD_SUPPRESS_EMBEDS = 4;

function headlineOf({ type, data }: Notification): string {
  if (data.changes) return `Bifrost: ${type === 'done' ? 'Landed' : 'Could not land'}`;
  if (data.question?.kind === 'question') return 'Bifrost: A job has a question';
  return `Bifrost: ${data.schedule ? 'Schedule paused' : STYLES[type].headline}`;
}

const json = (body: object): Form => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

/** Slack's mentions and links all start with `<`. A cut must not leave half of an escape. */
const slackText = (text: string, maxChars: number): string =>
  cutEnd(text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'), maxChars).replace(
    /&[a-z]{0,3}…$/,
    '…',
  );

const plainText = (text: string) => ({ type: 'plain_text', text, emoji: false });

const FOR_PEOPLE: Record<Exclude<NotificationFormat, 'webhook'>, (notification: Notification, url: string) => Form> = {
  slack: (notification, url) =>
    json({
      // With blocks, `text` is only what a phone's alert shows.
      text: slackText(`${headlineOf(notification)}: ${notification.data.text.split('\n', 1)[0]}`, 300),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
      blocks: [
        { type: 'header', text: plainText(headlineOf(notification)) },
        { type: 'section', text: plainText(slackText(notification.data.text, SLACK_SECTION_CHARS)) },
        { type: 'context', elements: [{ type: 'mrkdwn', text: `<${url}|Open in Bifrost>` }] },
      ],
    }),

  // Nothing is markup inside a code block, and without a backtick the text cannot end it.
  discord: (notification, url) =>
    json({
      content: `**${headlineOf(notification)}**\n\`\`\`text\n${notification.data.text.replaceAll('`', "'")}\n\`\`\`\n${url}`,
      allowed_mentions: { parse: [] },
      flags: DISCORD_SUPPRESS_EMBEDS,
    }),

  ntfy: (notification, url) => ({
    headers: {
      'content-type': 'text/plain; charset=utf-8',
      'x-title': headlineOf(notification),
      'x-click': url,
      'x-tags': STYLES[notification.type].tag,
      'x-priority': STYLES[notification.type].isUrgent ? 'high' : 'default',
    },
    body: notification.data.text,
  }),
};

function pageOf({ data: { job, run, runner, schedule, changes } }: Notification): string {
  if (changes) return changes.length === 1 ? `/review/${changes[0]?.id}` : '/review';
  if (job) return `/remote/${job.id}`;
  if (run) return `/runs/${run.id}`;
  if (schedule) return '/schedules';
  return runner ? '/fleet' : '/';
}

/** A person gets one link, to the item if there is one. A program gets both, and `url` is as it was in 1.0.0. */
export function formOf(
  notification: Notification,
  { format, planeOrigin }: Pick<TargetRow, 'format' | 'planeOrigin'>,
): Form {
  const { data } = notification;
  const inboxUrl = data.item && `${planeOrigin}/inbox?item=${data.item}`;
  const url = (data.question && inboxUrl) || planeOrigin + pageOf(notification);
  return format === 'webhook'
    ? json({ ...notification, data: { ...data, url, inboxUrl } })
    : FOR_PEOPLE[format](notification, inboxUrl ?? url);
}

export function formatSuggestedBy(url: string): NotificationFormat {
  const { hostname } = new URL(url);
  if (/^hooks\.slack(-gov)?\.com$/.test(hostname)) return 'slack';
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return 'discord';
  return hostname.startsWith('ntfy.') ? 'ntfy' : 'webhook';
}
