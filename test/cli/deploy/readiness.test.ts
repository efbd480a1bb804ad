import { expect, test } from 'vitest';
import { awaitPlane } from '../../../src/cli/deploy/readiness.ts';
import { VERSION } from '../../../src/protocol/version.ts';
import { json, refuse, reply, scriptedServer } from '../../client/scripted-server.ts';

const health = (version) => json({ activeJobs: 0, version });

test('a deploy waits out a missing name, the old release and the old token', async () => {
  const early = [reply(404, 'text/html', 'Nothing here yet'), health('0.9.0'), health(VERSION), refuse('unauthorized')];
  const { url, requests } = await scriptedServer(...early, health(VERSION), json({ runners: [] }));
  await awaitPlane(url, 'new-token');
  expect(requests).toHaveLength(6);
});

test('a plane that is never ready is named, with what it answered', async () => {
  const { url } = await scriptedServer(health('0.9.0'));
  await expect(awaitPlane(url, undefined, 0)).rejects.toThrow(/not ready.*version 0\.9\.0.*deploy again/);
});
