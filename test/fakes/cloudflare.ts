// The part of Cloudflare's API that a deploy uses, on loopback, for the real wrangler to talk to. What is uploaded
// runs on workerd, and the SQL goes to a real D1, so a test can use the plane that it has deployed.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Miniflare } from 'miniflare';
import { unstable_splitSqlQuery as splitSql } from 'wrangler';
import { DATABASES, sqlWorker } from '../../src/local/database.ts';

export const ACCOUNT = { id: 'a'.repeat(32), name: 'Personal' };

const refusal = (code, message, status = 404) => ({ status, errors: [{ code, message }] });
const NO_WORKER = refusal(10007, 'This Worker does not exist on your account.');

/** `folder` is a scratch folder. */
export async function fakeCloudflare(folder: string) {
  const state = {
    accounts: [ACCOUNT],
    subdomain: 'example',
    databases: [],
    /** The metadata of the Worker's last upload. */
    worker: undefined,
    /** What changed the account, in order. */
    changes: [],
    /** Requests that match are refused. */
    broken: undefined,
    brokenWith: [7500, 'Refused for the test.'],
  };
  const hosting = { cf: false, host: '127.0.0.1', port: 0, defaultPersistRoot: join(folder, 'state') };
  const sql = sqlWorker();
  const hosted = (worker) => ({ ...hosting, workers: [worker, sql.options] });
  const miniflare = new Miniflare(hosted({ modules: true, script: 'export default {}' }));
  const planeUrl = (await miniflare.ready).origin;
  hosting.port = Number(new URL(planeUrl).port);
  const assetsFolder = join(folder, 'assets');
  let manifest = {};

  async function upload(request) {
    const form = await request.formData();
    const metadata = JSON.parse(form.get('metadata'));
    const isKept = ({ name, type }) =>
      metadata.keep_bindings?.includes(type) && !metadata.bindings.some((given) => given.name === name);
    const bindings = [...(state.worker?.bindings.filter(isKept) ?? []), ...metadata.bindings];
    const named = (type, value) =>
      Object.fromEntries(bindings.filter((each) => type.test(each.type)).map((each) => [each.name, value(each)]));
    const uploaded = {
      name: 'uploaded',
      compatibilityDate: metadata.compatibility_date,
      modules: true,
      script: await form.get(metadata.main_module).text(),
      bindings: named(/_text$/, ({ text }) => text),
      d1Databases: named(/^d1$/, ({ id }) =>
        state.databases.some(({ uuid }) => uuid === id) ? DATABASES.DB : 'unknown',
      ),
      durableObjects: named(/^durable/, ({ class_name }) => ({ className: class_name, useSQLite: true })),
      assets: metadata.assets && {
        directory: assetsFolder,
        binding: bindings.find(({ type }) => type === 'assets').name,
        routerConfig: { has_user_worker: true, invoke_user_worker_ahead_of_assets: true },
        assetConfig: metadata.assets.config,
      },
    };
    await miniflare.setOptions(hosted(uploaded));
    state.worker = { ...metadata, bindings, tag: metadata.migrations?.new_tag ?? state.worker?.tag };
    state.changes.push('upload');
    return { id: randomUUID(), deployment_id: randomUUID(), resources: { script: {} }, metadata: {} };
  }

  async function query(request) {
    const { sql: text } = await request.json();
    if (text.includes('INSERT INTO d1_migrations')) state.changes.push('migrate');
    const answers = await sql.on(miniflare)(...splitSql(text).map((statement) => [statement]));
    return answers.map((results) => ({ success: true, results, meta: {} }));
  }

  async function storeAssets(request) {
    const form = await request.formData();
    for (const [path, { hash }] of Object.entries(manifest).filter(([, { hash }]) => form.has(hash))) {
      mkdirSync(dirname(join(assetsFolder, path)), { recursive: true });
      writeFileSync(join(assetsFolder, path), await form.get(hash).text(), 'base64');
    }
    return { jwt: 'complete' };
  }

  const ofWorker = (answer) => () => (state.worker ? answer() : NO_WORKER);
  const routes = {
    'GET /user/tokens/verify': () => ({ status: 'active' }),
    'GET /user': () => ({ email: 'user@example.com' }),
    'GET /accounts': () => state.accounts,
    'GET /d1/database': () => state.databases,
    async 'POST /d1/database'(request) {
      state.changes.push('create');
      state.databases.push({ name: (await request.json()).name, uuid: randomUUID() });
      return state.databases.at(-1);
    },
    'POST /d1/database/*/query': query,
    'GET /workers/scripts': () => (state.worker ? [{ id: 'bifrost', migration_tag: state.worker.tag }] : []),
    'GET /workers/services/*': ofWorker(() => ({
      default_environment: { script: { last_deployed_from: 'wrangler' } },
    })),
    'GET /workers/scripts/*/secrets': ofWorker(() =>
      state.worker.bindings.filter(({ type }) => type === 'secret_text').map(({ name, type }) => ({ name, type })),
    ),
    'GET /workers/scripts/*/settings': ofWorker(() => ({ bindings: state.worker.bindings })),
    'GET /workers/scripts/*/deployments': ofWorker(() => ({ deployments: [] })),
    async 'POST /workers/scripts/*/assets-upload-session'(request) {
      ({ manifest } = await request.json());
      return { jwt: 'begun', buckets: [Object.values(manifest).map(({ hash }) => hash)] };
    },
    'POST /workers/assets/upload': storeAssets,
    'PUT /workers/scripts/*': upload,
    'POST /workers/scripts/*/versions': upload,
    'POST /workers/scripts/*/deployments': () => ({ id: randomUUID() }),
    'PATCH /workers/scripts/*/script-settings': () => ({}),
    'GET /workers/subdomain': () =>
      state.subdomain ? { subdomain: state.subdomain } : refusal(10007, 'No subdomain.'),
    'GET /workers/scripts/*/subdomain': () => ({ enabled: true, previews_enabled: false }),
    'POST /workers/scripts/*/subdomain': () => ({ enabled: true, previews_enabled: false }),
    'PUT /workers/scripts/*/schedules': () => ({}),
  };

  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    const request = new Request(`http://api${incoming.url}`, { method, headers, body: body.length ? body : undefined });
    const path = new URL(request.url).pathname.replace(/^\/accounts\/\w+/, '');
    const route = `${method} ${path.replace(/(database|scripts|services)\/[^/]+/, '$1/*')}`;
    const answer = state.broken?.test(route)
      ? refusal(...state.brokenWith, 400)
      : await (routes[route]?.(request) ?? refusal(7003, `The fake has no route ${route}.`));
    const { errors = [] } = answer;
    response.writeHead(answer.errors ? answer.status : 200, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify({ success: !answer.errors, errors, messages: [], result: answer.errors ? null : answer }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return Object.assign(state, {
    /** Where the uploaded Worker answers, as a custom domain would. */
    planeUrl,
    environment: {
      CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${server.address().port}`,
      CLOUDFLARE_API_TOKEN: 'made-up-token',
      CLOUDFLARE_CF_FETCH_ENABLED: 'false',
      WRANGLER_SEND_ERROR_REPORTS: 'false',
    },
    binding: (name) => state.worker.bindings.find((each) => each.name === name),
    async close() {
      server.close().closeAllConnections();
      await miniflare.dispose();
    },
  });
}
