import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { nodeFetch } from '../../src/client/node-fetch.ts';
import { proxyFor } from '../../src/client/proxy.ts';

const HTTPS_PROXY = 'proxy.test:3128';

test.each([
  ['https://plane.test', { HTTPS_PROXY }, 'http://proxy.test:3128/'],
  ['https://plane.test', { HTTPS_PROXY, https_proxy: 'https://other.test' }, 'https://other.test/'],
  ['https://plane.test', { HTTPS_PROXY: ' ', ALL_PROXY: 'other.test' }, 'http://other.test/'],
  ['https://plane.test', { HTTP_PROXY: HTTPS_PROXY }, undefined],
  ['http://plane.test', { HTTPS_PROXY }, undefined],
  ['http://plane.test', { http_proxy: HTTPS_PROXY }, 'http://proxy.test:3128/'],
  ['http://127.0.0.1:4003', { ALL_PROXY: HTTPS_PROXY }, undefined],
])('%s with %j goes through %s', (url, variables, proxy) => {
  expect(proxyFor(url, variables)?.href).toBe(proxy);
});

test.each([
  ['*', 'a.plane.test', true],
  ['other.test, Plane.test', 'a.plane.test', true],
  ['.plane.test', 'plane.test', true],
  ['*.plane.test', 'a.plane.test', true],
  ['plane.test', 'airplane.test', false],
  ['plane.test:443', 'plane.test', true],
  ['plane.test:8443', 'plane.test', false],
  ['192.0.2.0/24', '192.0.2.7', true],
  ['192.0.2.0/25,192.0.2.0/99,x/y', '192.0.2.200', false],
  ['::1', '[::1]', true],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, host, isExempt) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY, NO_PROXY }) === undefined).toBe(isExempt);
});

test('a proxy of another kind is refused without its password', () => {
  expect(() => proxyFor('https://plane.test', { ALL_PROXY: 'ftp://me:secret@proxy.test' })).toThrow(
    /^ALL_PROXY is not the URL of an HTTP or SOCKS proxy. Correct it, or add plane.test to NO_PROXY$/,
  );
});

test('a SOCKS proxy is asked for the plane by its name', async () => {
  const plane = createHttpServer((request, response) => response.end(request.url));
  const asked = [];
  const proxy = createServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    asked.push(request.subarray(5, -2).toString());
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    plane.emit('connection', socket);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  await once(proxy, 'listening');

  const fetch = nodeFetch({ ALL_PROXY: `socks5h://127.0.0.1:${proxy.address().port}` });
  const answer = await fetch('http://plane.invalid/health', {
    method: 'GET',
    headers: {},
    signal: new AbortController().signal,
  });
  expect([await answer.text(), asked]).toEqual(['/health', ['plane.invalid']]);
});
