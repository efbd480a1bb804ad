// Planes, runners and users' tools are upgraded in any order.
import { describe, expect, test } from 'vitest';
import { RELEASES, TODAY } from './builds.ts';
import { fieldsOf, missing } from './fields.ts';
import { tour } from './tour.ts';

/** What a release gave by mistake. A check is no tool call of the agent's. */
const MISTAKES = [/\.tools\.verify\b/];

describe.each(RELEASES)('release $version', (release) => {
  let released: Promise<object>;

  async function expectEveryField(builds) {
    released ??= tour({ plane: release, runner: release, tools: release });
    const promised = fieldsOf(await released).filter((field) => !MISTAKES.some((mistake) => mistake.test(field)));
    expect(missing(promised, fieldsOf(await tour(builds)))).toEqual([]);
  }

  test("its command, client and runner work with today's plane", () =>
    expectEveryField({ plane: TODAY, runner: release, tools: release }));

  test("today's command, client and runner work with its plane", () =>
    expectEveryField({ plane: release, runner: TODAY, tools: TODAY }));
});
