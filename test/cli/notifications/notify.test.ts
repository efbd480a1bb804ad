// From the command, through a real plane and runner, to a receiver on loopback.
import { Webhook } from 'standardwebhooks';
import { afterEach, expect, test } from 'vitest';
import { startReceiver } from '../../fakes/receiver.ts';
import { sandboxWithUp } from '../sandbox.ts';

const { bifrost, json, up } = sandboxWithUp();

afterEach(async () => {
  for (const { id } of await up.client.notifications.list()) await up.client.notifications.remove(id);
});

const run = (command) => up.client.jobs.submit({ type: 'workflow', payload: { backend: 'shell', command } });
const target = async (name) => (await up.client.notifications.list()).find((each) => each.name === name);

test('a failed job reaches a webhook, signed with the secret that add printed, and ntfy as plain text', async () => {
  const [hook, phone] = [await startReceiver(), await startReceiver()];
  const added = await bifrost(['notify', 'add', 'hook', '-', '--events', 'failed'], { stdin: `${hook.url}/a?k=1\r\n` });
  await bifrost(['notify', 'add', 'phone', `${phone.url}/topic`, '--format', 'ntfy', '--bearer', 'tk_1']);
  const job = await run('echo café; exit 3');

  await expect.poll(() => [hook.received.length, phone.received.length]).toEqual([1, 1]);
  const [{ path, headers, body }] = hook.received;
  expect(path).toBe('/a?k=1');
  expect(new Webhook(added.stdout.trim()).verify(body, headers as Record<string, string>)).toMatchObject({
    type: 'failed',
    data: { job: { id: job.id }, url: `${up.url}/remote/${job.id}` },
  });
  expect(phone.received[0]).toMatchObject({
    headers: { authorization: 'Bearer tk_1', 'x-title': 'Bifrost: Job failed' },
    body: expect.stringContaining('echo café; exit 3'),
  });
});

test("a backlog and its cause are shown, and it outlives the plane's restart", async () => {
  const receiver = await startReceiver((response) => response.writeHead(503, { 'retry-after': '3600' }).end('busy'));
  await bifrost(['notify', 'add', 'flaky', `${receiver.url}/s3cret`, '--events', 'done']);
  await run('true');
  await expect.poll(async () => (await target('flaky')).lastError).toContain('503');
  const { stdout } = await bifrost(['notify']);
  expect(stdout).toMatch(/flaky +webhook +http\S+ +1 .*answered 503 \(busy\)\. Next attempt in /s);
  expect(stdout).not.toContain('s3cret');

  await up.restart();
  receiver.answer = (response) => response.end();
  expect(await json(['notify', 'test', 'flaky'])).toEqual({ delivered: true, error: null });
  await expect.poll(async () => (await target('flaky')).backlog).toBe(0);
  const [first, , again] = receiver.received;
  expect([again.body, again.headers['webhook-id']]).toEqual([first.body, first.headers['webhook-id']]);
});

test('a test names a redirect without following it, a receiver that is gone, and one that never answers', async () => {
  const elsewhere = await startReceiver();
  const receivers = {
    moved: await startReceiver((response) => response.writeHead(307, { location: elsewhere.url }).end()),
    gone: await startReceiver((response) => response.destroy()),
    hung: await startReceiver(() => {}),
  };
  const results = Object.entries(receivers).map(async ([name, { url }]) => {
    await up.client.notifications.create({ name, url });
    return bifrost(['notify', 'test', name]);
  });
  expect(await Promise.all(results)).toMatchObject([
    { exitCode: 1, stdout: expect.stringContaining('answered 307. Bifrost follows no redirect') },
    { exitCode: 1, stdout: expect.stringContaining('could not be reached') },
    { exitCode: 1, stdout: expect.stringContaining('did not answer within 15 s') },
  ]);
  expect(elsewhere.received).toEqual([]);
});

test('a change of address that drops the bearer token says so', async () => {
  const [old, fresh] = [await startReceiver(), await startReceiver()];
  await up.client.notifications.create({ name: 'moved', url: old.url, token: 'tk_1' });
  expect((await bifrost(['notify', 'change', 'moved', '--to', `${old.url}/other`])).stderr).toBe('');
  expect((await bifrost(['notify', 'change', 'moved', '--to', fresh.url])).stderr).toContain('moved --bearer TOKEN');
});
