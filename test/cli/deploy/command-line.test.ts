import { expect, test } from 'vitest';
import { deployCommandFor } from '../../../src/cli/deploy/command-line.ts';

test.each([
  ['https://bifrost.me.workers.dev', /^bifrost deploy$/],
  ['https://night.me.workers.dev', /^bifrost deploy --name night$/],
  ['https://jobs.example.com', /with the --name and --url/],
])('the advice to upgrade %s deploys no second plane', (url, command) => {
  expect(deployCommandFor(url)).toMatch(command);
});
