import { mkdirSync } from 'node:fs';
import { cloudflareTest, readD1Migrations } from '@cloudflare/vitest-pool-workers';
import { defineConfig } from 'vitest/config';
import { githubDescription } from './test/fakes/github-description.ts';

process.env.WRANGLER_SEND_METRICS = 'false';
process.env.CLOUDFLARE_CF_FETCH_ENABLED = 'false';

// Wrangler's config reader wants the assets' folder to exist, though no Worker test uses a file of it.
mkdirSync('dist/dashboard', { recursive: true });

// Limits are generous because tests wait on conditions: only a failing test ever reaches one.
const patient = { testTimeout: 300_000, hookTimeout: 300_000, expect: { poll: { timeout: 60_000, interval: 25 } } };

const WORKER_LIBRARIES = [
  'zod',
  'hono',
  'diff',
  'drizzle-orm',
  'drizzle-orm/d1',
  'drizzle-orm/casing',
  'drizzle-orm/sqlite-core',
];

/** The pool hangs up on workerd just before it ends it, and workerd prints that as an exception. So it only ends it. */
const endQuietly = {
  name: 'end-workerd-quietly',
  configureVitest({ project }) {
    const pool = project.config.poolRunner;
    const create = pool.createPoolWorker;
    pool.createPoolWorker = (options) => {
      const worker = create(options);
      const { stop } = worker;
      return Object.assign(worker, { stop: () => stop.call(Object.assign(worker, { socket: undefined })) });
    };
  },
};

const inNode = (name, include, more = {}) => ({ test: { name, include, ...patient, ...more } });

export default defineConfig({
  test: {
    silent: 'passed-only',
    // A passing test gets a line of its own only if it takes longer than this.
    slowTestThreshold: 30_000,
    maxWorkers: 3,
    projects: [
      {
        plugins: [
          cloudflareTest({
            wrangler: { configPath: './wrangler.toml' },
            miniflare: {
              bindings: { BIFROST_TOKEN: 'test-admin-token', MIGRATIONS: await readD1Migrations('migrations') },
            },
          }),
          endQuietly,
          githubDescription,
        ],
        test: {
          name: 'worker',
          include: ['test/worker/**/*.test.ts'],
          setupFiles: 'test/worker/held-log.ts',
          // Each test wipes the plane, so files can share a workerd. Loading the Worker anew takes longer than most files.
          isolate: false,
          // Bundled once, these load in a fraction of the time that their hundreds of modules take in each file.
          deps: { optimizer: { ssr: { enabled: true, include: WORKER_LIBRARIES } } },
          ...patient,
        },
      },
      inNode('node', ['test/{protocol,client,runner,local,cli}/**/*.test.ts']),
      inNode('e2e', ['test/e2e/**/*.test.ts']),
      inNode('agents', ['test/real-agents/**/*.test.ts'], { hookTimeout: 600_000 }),
      inNode('install', ['test/install/**/*.test.ts'], { testTimeout: 600_000, hookTimeout: 600_000 }),
      inNode('compatibility', ['test/compatibility/**/*.test.ts'], { globalSetup: 'test/compatibility/builds.ts' }),
      inNode('browser', ['test/dashboard/**/*.test.ts']),
    ],
  },
});
