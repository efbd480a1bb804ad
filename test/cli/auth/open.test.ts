import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectionFile } from '../../../src/cli/connection.ts';
import { json, scriptedServer } from '../../client/scripted-server.ts';
import { ownSandbox } from '../sandbox.ts';

test("the link for a phone has the plane's address on the network, or says how to give it one", async () => {
  const { bifrost, home } = ownSandbox();
  const { url } = await scriptedServer(json({ code: 'abc', expiresAt: '2099-01-01' }));
  const store = (networkUrl) => writeFileSync(connectionFile(home), JSON.stringify({ url, token: 't', networkUrl }));
  mkdirSync(home, { recursive: true });

  store(undefined);
  expect((await bifrost(['open', '--qr'])).stderr).toContain('bifrost up --host');

  store('http://192.0.2.7:4003');
  const { stdout, stderr } = await bifrost(['open', '--qr']);
  expect(stdout).toMatch(/^http:\/\/192\.0\.2\.7:4003\/#sign-in=abc\n/);
  expect(stderr).not.toContain('cannot reach');
  expect((await bifrost(['open'])).stdout).toBe(`${url}/#sign-in=abc\n`);
});
