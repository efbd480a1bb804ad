import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { nodeFetch } from '../../src/client/node-fetch.ts';
import { drop, refuse, reply, scriptedServer } from './scripted-server.ts';

const output = (id, text) => `event: output\nid: ${id}\ndata: ${JSON.stringify({ type: 'text', text })}\n\n`;
const END = 'event: end\ndata: {"status":"done"}\n\n';

const sends = (text, then) => (response) =>
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(text, () => then?.(response));
const ends = (response) => response.end();

async function textOf(stream) {
  let text = '';
  for await (const { event, data } of stream) text += event === 'output' ? data.text : `<${event}>`;
  return text;
}

test('a stream goes on from its last whole event after a break and an outage', async () => {
  const { url, requests } = await scriptedServer(
    sends(`${output(1, 'a')}event: output\nid: 2\ndata: {"ty`, ends),
    drop,
    reply(502, 'text/html', 'Bad gateway'),
    refuse('unavailable'),
    sends(`: ping\n\n${output(2, 'b')}event: novelty\ndata: ?\n\n${END}`),
  );
  const outages = [];
  const stream = createClient({ url }).jobs.stream('j1', { onOutage: (error) => outages.push(error) });
  expect(await textOf(stream)).toBe('ab<end>');
  expect(requests.map(({ headers }) => headers['last-event-id'])).toEqual([undefined, '1', '1', '1', '1']);
  expect(outages).toHaveLength(1);
});

test('a connection that falls silent is replaced', async () => {
  const { url } = await scriptedServer(sends(output(1, 'a')), sends(output(2, 'b') + END));
  expect(await textOf(createClient({ url }).jobs.stream('j1', { silenceMs: 300 }))).toBe('ab<end>');
});

test('a character that is split across two reads stays whole', async () => {
  const bytes = Buffer.from(output(1, 'a') + output(2, '🌈') + END);
  const middle = bytes.indexOf('🌈') + 2;
  let sendRest = null;
  const { url } = await scriptedServer(
    sends(bytes.subarray(0, middle), (response) => {
      sendRest = () => response.end(bytes.subarray(middle));
    }),
  );
  const stream = createClient({ url }).jobs.stream('j1');
  await stream.next();
  await expect.poll(() => sendRest).not.toBeNull();
  sendRest();
  expect(await textOf(stream)).toBe('🌈<end>');
});

test('a token that is revoked meanwhile ends the stream with the refusal', async () => {
  const { url } = await scriptedServer(sends(output(1, 'a'), ends), refuse('unauthorized', 'Revoked.'));
  await expect(createClient({ url }).jobs.wait('j1')).rejects.toThrow('Revoked.');
});

test('a plane that is down from the start is an error, not a wait', async () => {
  const { url, close } = await scriptedServer(drop);
  await close();
  await expect(createClient({ url }).jobs.wait('j1')).rejects.toThrow('connection refused');
});

test('wait gives the final record', async () => {
  const { url } = await scriptedServer(sends(output(1, 'a') + END));
  expect(await createClient({ url }).jobs.wait('j1')).toEqual({ status: 'done' });
});

test('a signal ends a stream that is waiting', async () => {
  const { url } = await scriptedServer(sends(output(1, 'a')));
  const controller = new AbortController();
  const stream = createClient({ url }).jobs.stream('j1', { signal: controller.signal });
  await stream.next();
  const next = stream.next();
  controller.abort(new Error('Enough.'));
  await expect(next).rejects.toThrow('Enough.');
});

test('a stream that makes no progress is opened ever less often, until it does', async () => {
  const status = 'event: status\ndata: {"status":"running"}\n\n';
  const fruitless = [sends(': ping\n\n', drop), sends(status, ends), sends(status, ends), sends(status, ends)];
  const { url } = await scriptedServer(...fruitless, sends(output(1, 'a'), ends), sends(END));
  const random = vi.spyOn(Math, 'random').mockReturnValue(1);
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => [random, timers].map((spy) => spy.mockRestore()));
  await createClient({ url, fetch: nodeFetch({}) }).jobs.wait('j1');
  expect(timers.mock.calls.map(([, ms]) => ms).filter((ms) => ms < 10_000)).toEqual([100, 200, 400, 800, 100]);
});
