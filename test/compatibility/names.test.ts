// Every name that a program could use in a release is still there.
import { afterAll, describe, expect, test } from 'vitest';
import { createSandbox } from '../e2e/harness.ts';
import { RELEASES, TODAY } from './builds.ts';
import { fieldsOf, missing } from './fields.ts';

const sandbox = createSandbox();
afterAll(sandbox.close);

/** The commands below `words` and their flags, as the help lists them: `schedule add --zone`. */
async function commandsOf({ program }, words = [], isWanted = (_name) => true): Promise<string[]> {
  const { stdout } = await sandbox.bifrost([...words, '--help'], { program });
  const [listed] = stdout.split(/^Examples?:/m);
  const named = (word) => [...words, word].join(' ');
  const names = (listed.match(/(?<=^ {2}(-[\w-]+, )?)--?\w[\w-]*/gm) ?? []).map(named);
  if (/^Arguments:/m.test(listed)) return names;
  for (const [, spellings, hasFlags] of listed.matchAll(/^ {2}(?!help)([a-z][\w:|-]*)( \[options\])?/gm)) {
    const [command] = spellings.split('|');
    names.push(...spellings.split('|').map(named));
    if ((hasFlags || words.length === 0) && isWanted(named(command)))
      names.push(...(await commandsOf({ program }, [...words, command], isWanted)));
  }
  return names;
}

async function libraryOf(build) {
  const library = await build.library();
  return fieldsOf({ ...library, client: library.createClient({ url: 'http://127.0.0.1:1' }) });
}

/** The names in a schema, and the values that it allows where it lists them. */
function namesIn(schema, path: string, schemas, within = []): string[] {
  if (!schema || within.includes(schema)) return [];
  const inner = (part, step = '') => namesIn(part, path + step, schemas, [...within, schema]);
  return [
    path,
    ...(schema.enum ?? []).map((value) => `${path} = ${value}`),
    ...inner(schemas[schema.$ref?.split('/').at(-1)]),
    ...inner(schema.items, '[]'),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap((part) => inner(part)),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, part]) => inner(part, `.${name}`)),
  ];
}

async function routesOf({ program, folder }) {
  const { url, token } = await sandbox.serve({ program, env: { BIFROST_HOME: sandbox.newFolder(`homes/${folder}`) } });
  const response = await fetch(`${url}/api/openapi.json`, { headers: { authorization: `Bearer ${token}` } });
  const { paths, components } = await response.json();
  const json = (body, name) => namesIn(body?.content?.['application/json']?.schema, name, components.schemas);
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => {
      const route = `${method} ${path.replace(/\{\w+\}/g, '{}')}`;
      return [
        route,
        ...parameters.filter((each) => each.in !== 'path').map(({ name }) => `${route} ?${name}`),
        ...json(requestBody, `${route} takes`),
        ...Object.entries(responses).flatMap(([status, body]) => json(body, `${route} ${status}`)),
      ];
    }),
  );
}

describe.each(RELEASES)('release $version', (release) => {
  test('its commands and flags', async () => {
    const released = await commandsOf(release);
    expect(released).toEqual(expect.arrayContaining(['submit -f', 'schedule create', 'schedule add --zone']));
    expect(missing(released, await commandsOf(TODAY, [], (name) => released.includes(name)))).toEqual([]);
  });

  test("its library's exports and its client's functions", async () => {
    const released = await libraryOf(release);
    expect(released).toContain('.client.jobs.submit: function');
    expect(missing(released, await libraryOf(TODAY))).toEqual([]);
  });

  test('its routes, with their parameters and fields', async () => {
    const released = await routesOf(release);
    expect(released).toContain('get /api/remote-jobs 200.jobs[].status = rate_limited');
    expect(missing(released, await routesOf(TODAY))).toEqual([]);
  });
});
