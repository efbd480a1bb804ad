// One `bifrost up` and one Chromium for a file of tests, and a browser profile of its own for each test.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { createSandbox, type PlaneProcess } from '../e2e/harness.ts';
import { launchChromium } from './chromium.ts';
import { NOTE_CLICKS, untilTaken } from './refused-taps.ts';

export function useDashboard(command: 'up' | 'serve' = 'up', env = {}) {
  const sandbox = createSandbox();
  let browser: Browser;
  let gates = 0;
  beforeAll(async () => {
    [browser, dashboard.plane] = await Promise.all([launchChromium(), sandbox[command]({ env })]);
  });
  afterAll(() => Promise.all([browser?.close(), sandbox.close()]));

  const dashboard = {
    sandbox,
    plane: undefined as PlaneProcess,

    /** A page that has not signed in. An uncaught error, or a request to another host, fails the test. */
    async visitor(options = {}): Promise<Page> {
      const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
      context.setDefaultTimeout(60_000);
      await context.addInitScript(NOTE_CLICKS);
      const faults = [];
      context.on('weberror', (fault) => faults.push(fault.error().message));
      context.on(
        'request',
        (request) =>
          new URL(request.url().replace(/^blob:/, '')).hostname === '127.0.0.1' || faults.push(request.url()),
      );
      context.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
      onTestFinished(async () => {
        await context.close();
        expect(faults).toEqual([]);
      });
      return context.newPage();
    },

    /** A page that has followed a sign-in link to `path`. */
    async open(path = '/', { client = dashboard.plane.client, ...options } = {}): Promise<Page> {
      const page = await dashboard.visitor(options);
      await page.goto((await client.sessions.link(path)).url);
      await page.getByRole('heading', { level: 1 }).waitFor();
      return page;
    },

    /** A job for the fake Claude Code, which takes these steps. */
    submit: (title, steps, { payload = {}, ...more } = {}) =>
      dashboard.plane.client.jobs.submit({
        type: 'session',
        title,
        payload: { prompt: [steps].flat().join('\n'), backend: 'claude', exclusive: false, ...payload },
        ...more,
      }),

    statusOf: async ({ id }) => (await dashboard.plane.client.jobs.get(id)).status,

    /** A step at which the fake agent waits until the test lets it pass. */
    gate() {
      const file = join(sandbox.root, `gate-${++gates}`);
      return { step: `@wait ${file}`, open: () => writeFileSync(file, '') };
    },
  };
  return dashboard;
}

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true };

const pressBy = (gesture: 'click' | 'tap') => (scope, name) => {
  const button = scope.getByRole('button', { name, exact: true });
  return untilTaken(button.page(), () => button[gesture]());
};

export const press = pressBy('click');

export const tap = pressBy('tap');

export const textOf = (locator) => expect.poll(() => locator.innerText(), { interval: 100 });

export const card = (page, name) => page.getByRole('region', { name });

export const row = (page, title) => page.getByRole('listitem').filter({ hasText: title });

/** Writes to the URL reach the plane, and their answers are lost, until the returned function is called. */
export async function loseAnswers(page, url) {
  await page.route(url, (route) => route.fetch().then(() => route.abort()));
  return () => page.unroute(url);
}
