// A plane that is connected to the stand-in for GitHub, and a runner that pushes there.
import { runDurableObjectAlarm } from 'cloudflare:test';
import { afterEach, beforeEach, expect, vi } from 'vitest';
import { CAPABILITIES } from '../../../src/protocol/capabilities.ts';
import { Tour } from '../../../src/worker/forges/tour.ts';
import { commitOn, worktreeJob } from '../changes/scripted-changes.ts';
import { alarmTime, call, coordinator, evictCoordinator, JOBS, MINUTE, ok, useEmptyPlane } from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';
import { GitHub, REMOTE, REPO } from './github.ts';

export const FORGES = '/api/forges';

const underWay = new Set();
const { run } = Tour.prototype;

/** No answer tells when a visit has ended, so the tests watch for that. */
function watchVisits() {
  underWay.clear();
  vi.spyOn(Tour.prototype, 'run').mockImplementation(function () {
    underWay.add(this);
    return run.call(this).finally(() => underWay.delete(this));
  });
}

let isCrashDue = false;

/** In `visits`, the coordinator then dies, and with it each visit. */
export function crashSoon() {
  isCrashDue = true;
}

/** Lets the plane make the visits that are due within `ms`, each to its end. */
export async function visits(ms = MINUTE, onAlarm = () => {}) {
  const end = Date.now() + ms;
  for (;;) {
    if (isCrashDue) {
      await evictCoordinator();
      underWay.clear();
      isCrashDue = false;
    }
    const [isBusy, at] = [underWay.size > 0, (await alarmTime()) ?? Infinity];
    if (at <= (isBusy ? Date.now() + 100 : end)) {
      onAlarm();
      vi.setSystemTime(Math.max(at, Date.now()));
      await runDurableObjectAlarm(coordinator());
    } else if (isBusy || underWay.size > 0) await scheduler.wait(1);
    else return void vi.setSystemTime(Math.max(end, Date.now()));
  }
}

export async function deliver(url, secret, body, headers = {}) {
  const [keyBytes, bytes] = [secret, body].map((text) => new TextEncoder().encode(text));
  const key = await crypto.subtle.importKey('raw', keyBytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  const signature = `sha256=${new Uint8Array(await crypto.subtle.sign('HMAC', key, bytes)).toHex()}`;
  return call('POST', new URL(url).pathname, body, {
    token: null,
    headers: { 'x-hub-signature-256': signature, ...headers },
  });
}

export async function connectGitHub() {
  watchVisits();
  const on = {
    github: new GitHub(),
    runner: await ScriptedRunner.started('cloner', { slots: 50, capabilities: CAPABILITIES, repos: [REMOTE] }),
    add: (more = {}) => ok('POST', FORGES, { kind: 'github', repo: REPO, token: on.github.token, ...more }),
    forge: async () => (await ok('GET', FORGES)).forges[0],
    /** Oldest first. */
    jobs: async () => (await ok('GET', `${JOBS}?limit=200`)).jobs.toReversed(),

    /** Ends a job with a commit that it has pushed, and lets the plane act on that. */
    async push(job, work = {}) {
      await on.runner.exchange();
      const { branch = `bifrost/${job.id}` } = on.runner.held.get(job.id).work;
      on.github.branches[branch] = work.commit ?? `commit-${job.id}`;
      await commitOn(on.runner, job, { remote: REMOTE, pushed: true, ...work });
      await visits(1000);
      return on.github.branches[branch];
    },

    /** A change with an open pull request. */
    async pullRequest(payload = {}, work = {}) {
      const job = await worktreeJob({ runner: 'cloner', payload: { worktree: { pr: true }, ...payload } });
      const commit = await on.push(job, work);
      return { id: job.id, commit, number: on.github.items.length };
    },

    /** The one job that the runner has after a minute, if any. */
    async nextJob() {
      await visits();
      await on.runner.exchange();
      const [assignment, ...others] = on.runner.held.values();
      expect(others).toEqual([]);
      return assignment && { ...assignment, id: assignment.jobId };
    },
  };
  vi.stubGlobal('fetch', on.github.fetch);
  return on;
}

export function useGitHub() {
  useEmptyPlane();
  const on = {} as Awaited<ReturnType<typeof connectGitHub>>;
  beforeEach(async () => void Object.assign(on, await connectGitHub()));
  afterEach(async () => {
    await visits(0);
    expect.soft([...new Set(on.github.faults)]).toEqual([]);
  });
  return on;
}
