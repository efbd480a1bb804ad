import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { npm } from './npm.ts';

/** Installs the one tarball in `packed` as a user would. `program` and `env` start it, and `megabytes` is by `du`. */
async function install(sandbox, packed: string, name: string) {
  const prefix = sandbox.newFolder(name);
  await npm(['install', '--global', '--prefix', prefix, `./${readdirSync(packed)[0]}`], packed);
  const megabytes = (Number.parseInt((await execa`du -sk ${prefix}`).stdout, 10) * 1024) / 1e6;
  const env = { PATH: `${join(prefix, 'bin')}:${sandbox.agents.environment.PATH}` };
  return { prefix, megabytes, program: ['bifrost'], env };
}

export async function installFull(sandbox) {
  const packed = sandbox.newFolder('packed-full');
  await npm(['pack', '--ignore-scripts', '--pack-destination', packed]);
  return install(sandbox, packed, 'full');
}

export async function installSmall(sandbox) {
  const packed = sandbox.newFolder('packed-small');
  await npm(['run', 'pack:runner', packed]);
  return install(sandbox, packed, 'small');
}
