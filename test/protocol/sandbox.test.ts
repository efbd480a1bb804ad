import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coversHost, narrowHosts } from '../../src/protocol/sandbox.ts';

const NAMES = ['example.com', 'a.example.com', 'b.a.example.com', 'badexample.com', '[::1]'];
const host = fc
  .tuple(fc.constantFrom(...NAMES, '*.example.com', '*.a.example.com'), fc.constantFrom('', ':443', ':80'))
  .map((parts) => parts.join(''));

test('a wildcard stands for subdomains, and a host with no port for every port', () => {
  const covered = (allowed) => NAMES.filter((name) => coversHost(allowed, `${name}:443`));
  expect(covered('*.example.com')).toEqual(['a.example.com', 'b.a.example.com']);
  expect([covered('example.com'), covered('example.com:80'), covered('[::1]')]).toEqual([
    ['example.com'],
    [],
    ['[::1]'],
  ]);
});

test("a job reaches just what both its own list and the owner's allow", () => {
  const agrees = (owners, jobs) =>
    NAMES.flatMap((name) => [`${name}:443`, `${name}:80`]).every((target) => {
      const allows = (list) => list.some((each) => coversHost(each, target));
      return allows(narrowHosts(owners, jobs).hosts) === (allows(owners) && allows(jobs));
    });
  fc.assert(fc.property(fc.array(host, { maxLength: 4 }), fc.array(host, { maxLength: 4 }), agrees), { seed: 1 });
});
