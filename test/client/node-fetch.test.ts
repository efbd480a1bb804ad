import { expect, test } from 'vitest';
import { createClient } from '../../src/client/client.ts';
import { nodeFetch } from '../../src/client/node-fetch.ts';
import { drop, hang, json, scriptedServer } from './scripted-server.ts';

const events = (text) => (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(text);

test('a body and its answer cross whole, after a dropped connection', async () => {
  const job = { type: 'session', payload: { prompt: '🌈'.repeat(100_000) } };
  const { url, requests } = await scriptedServer(drop, json(job, 201));
  expect(await createClient({ url, fetch: nodeFetch({}) }).jobs.submit(job)).toEqual(job);
  expect(JSON.parse(requests[1].body)).toEqual(job);
});

test('a silent stream is closed, and another opened', async () => {
  let closed = 0;
  const counted = (text) => (response) => events(text)(response.on('close', () => closed++));
  const { url } = await scriptedServer(counted(': ping\n\n'), counted('event: end\ndata: {"status":"done"}\n\n'));
  expect(await createClient({ url, fetch: nodeFetch({}) }).jobs.wait('j1', { silenceMs: 300 })).toEqual({
    status: 'done',
  });
  await expect.poll(() => closed).toBe(2);
});

test('silence, and https to a plain server, are named', async () => {
  const { url } = await scriptedServer(hang);
  await expect(createClient({ url, fetch: nodeFetch({}), timeoutMs: 50 }).health()).rejects.toThrow('no answer in');
  await expect(createClient({ url: url.replace('http', 'https'), fetch: nodeFetch({}) }).health()).rejects.toThrow(
    'it does not speak https.',
  );
});

test.each([
  [429, {}, /429.*midnight UTC/],
  [403, { server: 'cloudflare' }, /Cloudflare answered 403.*bot/],
  [407, {}, /proxy answered 407/],
])('a %i from a server on the way is not laid on the URL', async (status, headers, words) => {
  const { url, requests } = await scriptedServer((response) => response.writeHead(status, headers).end('No'));
  await expect(createClient({ url, fetch: nodeFetch({}) }).runners.forget('attic')).rejects.toThrow(words);
  expect(requests[0].headers['user-agent']).toMatch(/^bifrost\/\d/);
});
