// Today's build, and each release of releases.json, built from git history with the libraries that it had then.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';
import released from './releases.json';

const buildIn = (folder: string) => ({
  folder,
  program: [process.execPath, join(folder, 'dist/node/bifrost.js')],
  library: () => import(pathToFileURL(join(folder, 'dist/node/index.js')).href),
});

export type Build = ReturnType<typeof buildIn>;

export const TODAY = buildIn(fileURLToPath(new URL('../..', import.meta.url)));

export const RELEASES = released.map((release) => ({
  ...release,
  ...buildIn(join(tmpdir(), `bifrost-release-${release.commit}`)),
}));

async function build({ version, commit, folder }) {
  const git = execa({ cwd: TODAY.folder });
  await git`git cat-file -e ${commit}`.catch(() => {
    throw new Error(
      `Release ${version} is built from commit ${commit}, which this clone lacks. In a shallow clone, run: git fetch --unshallow`,
    );
  });
  await git({ buffer: false })`git archive ${commit}`.pipe`tar -x -C ${folder}`;
  // The package's `prepare` script builds it. Vitest's NODE_ENV would make that a development build.
  await execa({ cwd: folder, env: { NODE_ENV: undefined } })`npm ci --include=dev --no-audit --no-fund`;
}

/** Vitest runs this once, before the project's tests. */
export async function setup() {
  for (const release of RELEASES) {
    const mark = join(release.folder, 'built');
    mkdirSync(release.folder, { recursive: true });
    const unlock = await lock(release.folder, { stale: 60_000, retries: { forever: true, maxTimeout: 1000 } });
    try {
      if (!existsSync(mark)) await build(release);
      writeFileSync(mark, '');
    } finally {
      await unlock();
    }
  }
}
