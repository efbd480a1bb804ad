import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byteLength } from '../../../src/protocol/text.ts';
import { formatSuggestedBy, formOf } from '../../../src/worker/notifications/forms.ts';
import { jobNews } from '../../../src/worker/notifications/wording.ts';

const PIECES = [
  '<!channel>',
  '<@U1>',
  '<https://a.test|b>',
  '@everyone',
  '```',
  '**',
  '&',
  '\r\nX-Email: a',
  '語',
  '😀',
];
const words = fc
  .array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom(1, 7, 900)), { minLength: 1, maxLength: 4 })
  .map((runs) => runs.map(([piece, times]) => piece.repeat(times)).join(''));

/** Checks the form of a finished job whose title, answer and branch are all hostile. */
function forAnyText(format, expectSafe) {
  const property = fc.property(words, words, words, (title, lastMessage, branch) => {
    const job = { id: '0123456789abcdef', status: 'done', warnings: [], payload: {}, title, lastMessage, branch };
    const news = jobNews('done', job);
    expectSafe(formOf({ ...news, timestamp: '' }, { format, planeOrigin: 'https://plane.test' }));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
}

test("Slack gets agents' text as plain, escaped text within its limits", () => {
  forAnyText('slack', ({ body }) => {
    const { text, mrkdwn, blocks } = JSON.parse(body);
    const [header, section, link] = blocks;
    expect([mrkdwn, header.text.text, section.text.type]).toEqual([false, 'Bifrost: Job done', 'plain_text']);
    expect(section.text.text.length).toBeLessThanOrEqual(3000);
    expect(text + section.text.text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/);
    expect(link.elements[0].text).toBe('<https://plane.test/remote/0123456789abcdef|Open in Bifrost>');
  });
});

test("Discord gets agents' text in one code block, with no mention allowed, within 2,000 characters", () => {
  forAnyText('discord', ({ body }) => {
    const { content, allowed_mentions } = JSON.parse(body);
    expect(allowed_mentions).toEqual({ parse: [] });
    expect(content).toMatch(/^\*\*Bifrost: Job done\*\*\n```text\n[^`]+\n```\nhttps:\/\/plane\.test\/remote\/\w+$/);
    expect(content.length).toBeLessThanOrEqual(2000);
  });
});

test("ntfy gets agents' text in the body alone, within 4,096 bytes", () => {
  forAnyText('ntfy', ({ headers, body }) => {
    expect(headers).toEqual({
      'content-type': 'text/plain; charset=utf-8',
      'x-title': 'Bifrost: Job done',
      'x-click': 'https://plane.test/remote/0123456789abcdef',
      'x-tags': 'white_check_mark',
      'x-priority': 'default',
    });
    expect(byteLength(body)).toBeLessThanOrEqual(4096);
    expect(body.isWellFormed()).toBe(true);
  });
});

test.each([
  ['https://hooks.slack.com/services/T/B/x', 'slack'],
  ['https://discord.com/api/webhooks/1/x', 'discord'],
  ['https://canary.discordapp.com/api/webhooks/1/x', 'discord'],
  ['https://ntfy.sh/topic', 'ntfy'],
  ['https://notdiscord.com/hook', 'webhook'],
])('%s suggests %s', (url, format) => expect(formatSuggestedBy(url)).toBe(format));
