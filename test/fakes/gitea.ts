// A real Gitea from conda-forge, on loopback, with its data in a folder of its own.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import { lock } from 'proper-lockfile';
import { until } from '../e2e/harness.ts';

const VERSION = '1.25.5';
const PASSWORD = 'made-up-password';

async function installGitea() {
  const prefix = join(tmpdir(), `bifrost-gitea-${VERSION}`);
  const program = join(prefix, 'bin/gitea');
  const release = await lock(prefix, { realpath: false, retries: { retries: 600, maxTimeout: 1000 } });
  try {
    if (!existsSync(program)) await execa`micromamba create -y -q -p ${prefix} -c conda-forge gitea=${VERSION}`;
  } finally {
    await release();
  }
  return program;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

const settings = (folder, port, pageSize) => `
RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository]
DEFAULT_BRANCH = main
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`;

export async function startGitea({ pageSize = 50 } = {}) {
  const program = await installGitea();
  const folder = mkdtempSync(join(tmpdir(), 'bifrost-gitea-data-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port, pageSize));
  const run = execa({ cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, extendEnv: false });
  await run`${program} -c ${config} migrate`;
  await run`${program} -c ${config} admin user create --admin --username site-admin --password ${PASSWORD} --email admin@example.com`;

  let server: ResultPromise;
  async function start() {
    server = run({ reject: false, killSignal: 'SIGKILL' })`${program} -c ${config} web`;
    await until('Gitea', () =>
      fetch(`${url}/api/v1/version`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
  }
  async function stop() {
    server.kill();
    await server;
  }
  await start();

  /** Calls the API, and throws unless it succeeds. */
  const apiAs = (authorization) => async (method, path, body?) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
  const withPassword = (name) => apiAs(`Basic ${btoa(`${name}:${PASSWORD}`)}`);

  async function addUser(name) {
    const account = { username: name, password: PASSWORD, email: `${name}@example.com`, must_change_password: false };
    await withPassword('site-admin')('POST', '/admin/users', account);
    const tokens = `/users/${name}/tokens`;
    const newToken = async (label, scopes = ['all']) =>
      (await withPassword(name)('POST', tokens, { name: label, scopes })).sha1;
    const token = await newToken('first');
    const api = apiAs(`token ${token}`);
    return {
      name,
      token,
      api,
      newToken,
      revokeToken: (label) => withPassword(name)('DELETE', `${tokens}/${label}`),
      /** Private, with a README on main. */
      async addRepository(repo, more = {}) {
        await api('POST', '/user/repos', { name: repo, private: true, auto_init: true, ...more });
        return { repo: `${name}/${repo}`, path: `/repos/${name}/${repo}`, url: `${url}/${name}/${repo}.git` };
      },
      /** Has git log in as this user for whoever has this HOME. */
      logInGit(home) {
        mkdirSync(home, { recursive: true });
        writeFileSync(join(home, '.git-credentials'), `http://${name}:${token}@127.0.0.1:${port}\n`);
        writeFileSync(join(home, '.gitconfig'), '[credential]\n\thelper = store\n', { flag: 'a' });
      },
    };
  }

  return {
    url,
    addUser,
    /** For an outage. It comes back on the same port. */
    stop,
    start,
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
