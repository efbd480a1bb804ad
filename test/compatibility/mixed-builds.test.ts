// Planes, runners and users' tools are upgraded in any order.
import { describe, expect, test } from 'vitest';
import { RELEASES, TODAY } from './builds.ts';
import { fieldsOf, missing } from './fields.ts';
import { tour } from './tour.ts';

describe.each(RELEASES)('release $version', (release) => {
  let released: Promise<object>;

  async function expectEveryField(builds) {
    released ??= tour({ plane: release, runner: release, tools: release });
    expect(missing(fieldsOf(await released), fieldsOf(await tour(builds)))).toEqual([]);
  }

  test("its command, client and runner work with today's plane", () =>
    expectEveryField({ plane: TODAY, runner: release, tools: release }));

  test("today's command, client and runner work with its plane", () =>
    expectEveryField({ plane: release, runner: TODAY, tools: TODAY }));
});
