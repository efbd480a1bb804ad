// A repository whose `npm ci` installs 20,000 files of 600 MB, from tarballs that are served on loopback.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { gitRepository } from '../test/fakes/git-repository.ts';

const [PACKAGES, FILES_IN_EACH] = [200, 100];
/** As in real packages, most files are small and a few hold most of the bytes. */
const sizeOf = (file: number) => (file < 2 ? 1_250_000 : 5100);

/** It is made in the sandbox's folder, and installed there, so npm's cache is warm. */
export async function nodeProject(sandbox) {
  const staging = sandbox.newFolder('staging');
  for (let file = 0; file < FILES_IN_EACH - 1; file++) {
    const folder = join(staging, 'package', `part${file % 10}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.js`), randomBytes(sizeOf(file) / 2).toString('hex'));
  }
  let packing = Promise.resolve();
  const server = createServer(({ url }, response) => {
    packing = packing.then(async () => {
      const name = url.slice(1, -'.tgz'.length);
      writeFileSync(join(staging, 'package/package.json'), JSON.stringify({ name, version: '1.0.0' }));
      response.end((await execa({ cwd: staging, encoding: 'buffer' })`tar -cf - package`).stdout);
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const names = Array.from({ length: PACKAGES }, (_, number) => `package${number}`);
  const dependencies = Object.fromEntries(names.map((name) => [name, `${origin}/${name}.tgz`]));
  const sources = Array.from({ length: 200 }, (_, number) => [`src/${number}.js`, `export default ${number};\n`]);
  const repo = gitRepository(sandbox.folder, {
    ...Object.fromEntries(sources),
    'package.json': JSON.stringify({ name: 'app', dependencies }),
    '.gitignore': 'node_modules\n',
    '.npmrc': `registry=${origin}\naudit=false\nfund=false\nupdate-notifier=false\nprefer-offline=true\n`,
  });
  const npm = (command: string, cwd: string) =>
    execa('npm', [command], { cwd, env: sandbox.agents.environment, extendEnv: false });
  await npm('install', sandbox.folder);
  repo.commit({});
  return { repo, npm };
}
