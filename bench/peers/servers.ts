// Real Postgres and Redis from conda-forge, and the newer Node that pg-boss needs.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { until } from '../../test/e2e/harness.ts';
import { POSTGRES_PORT, REDIS_PORT } from './ports.ts';

const PREFIX = process.env.BENCH_PREFIX ?? join(tmpdir(), 'bifrost-bench-env');
const program = (name: string) => join(PREFIX, 'bin', name);

/** Every system's Node processes run on this one. */
export const NODE = program('node');

export async function startServers() {
  if (!existsSync(NODE))
    await execa`micromamba create -y -q -p ${PREFIX} -c conda-forge nodejs=24 postgresql redis-server`;
  const bench = join(import.meta.dirname, '..');
  if (!existsSync(join(bench, 'node_modules'))) await execa({ cwd: bench })`npm ci`;

  const folder = mkdtempSync(join(tmpdir(), 'bifrost-peers-'));
  const data = join(folder, 'postgres');
  chmodSync(folder, 0o755);
  mkdirSync(data);
  // Postgres refuses to run as root.
  const asUser = process.getuid() === 0 ? ['runuser', '-u', 'postgres', '--'] : ['env'];
  if (asUser.length > 1) await execa`chown postgres ${data}`;
  const postgres = execa({ cwd: folder, stdio: 'ignore' });
  await postgres`${asUser} ${program('initdb')} -D ${data} -A trust -U postgres`;
  const options = `-p ${POSTGRES_PORT} -h 127.0.0.1 -k ${data}`;
  await postgres`${asUser} ${program('pg_ctl')} -D ${data} -l ${join(data, 'log')} -o ${options} -w start`;
  const quiet = execa({ reject: false });
  const redis = quiet`${program('redis-server')} --bind 127.0.0.1 --port ${REDIS_PORT} --dir ${folder} --appendonly yes --appendfsync always`;
  await until('Redis', async () => (await quiet`${program('redis-cli')} -p ${REDIS_PORT} ping`).stdout === 'PONG');

  return async () => {
    redis.kill();
    await Promise.all([redis, postgres`${asUser} ${program('pg_ctl')} -D ${data} stop`]);
    rmSync(folder, { recursive: true });
  };
}
