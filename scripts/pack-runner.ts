// npm run pack:runner [-- FOLDER] writes bifrost-runner.tgz: the package for a machine that only runs jobs and
// commands. It has no plane, and of its libraries only the parts that are used.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import manifest from '../package.json';
import { programs } from './programs.ts';

/** These have programs of their own for each system, so npm installs them. */
const UNBUNDLED = ['@anthropic-ai/sandbox-runtime', 'esbuild'] as const;
const FULL_INSTALL_ONLY = ['plane-host', 'index'];

/** What libraries that were written as CommonJS expect to find. */
const COMMON_JS = `const require = globalThis.process.getBuiltinModule('module').createRequire(import.meta.url);
const __filename = require('url').fileURLToPath(import.meta.url), __dirname = require('path').dirname(__filename);`;

function licencesOf(bundledFiles: string[]): string {
  const packages = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...packages].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
      '\n\n',
    );
  });
  return notices.sort().join('\n\n----\n\n');
}

async function fill(folder: string): Promise<void> {
  const { metafile } = await build({
    ...programs,
    entryPoints: programs.entryPoints.filter(({ out }) => !FULL_INSTALL_ONLY.includes(out)),
    outdir: join(folder, 'dist/node'),
    external: [...UNBUNDLED],
    banner: { js: COMMON_JS },
    metafile: true,
  });
  const { name, version, description, license, type, engines, bin } = manifest;
  const dependencies = Object.fromEntries(UNBUNDLED.map((each) => [each, manifest.dependencies[each]]));
  const small = { name, version, description, license, type, engines, bin, dependencies };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(small, null, 2));
  writeFileSync(join(folder, 'THIRD-PARTY-LICENSES'), licencesOf(Object.keys(metafile.inputs)));
  for (const path of ['LICENSE', 'plugin']) cpSync(path, join(folder, path), { recursive: true });
}

const destination = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
const tarball = join(destination, 'bifrost-runner.tgz');
const staging = mkdtempSync(join(tmpdir(), 'bifrost-pack-'));
try {
  await fill(staging);
  await execa({ cwd: staging })`npm pack`;
  mkdirSync(destination, { recursive: true });
  cpSync(join(staging, `${manifest.name}-${manifest.version}.tgz`), tarball);
  console.log(`Wrote ${tarball}. Copy it to the machine, and run there: npm install --global ./bifrost-runner.tgz`);
} finally {
  rmSync(staging, { recursive: true, force: true });
}
