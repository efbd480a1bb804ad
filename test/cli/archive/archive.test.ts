import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Job } from '../../../src/protocol/job.ts';
import { expectError, ownSandbox, sandboxWithUp } from '../sandbox.ts';

const { up, bifrost, json, folder } = sandboxWithUp();
const file = join(folder, 'backup.jsonl');
let job: Job;
let archive: string;

const allJobs = async ({ jobs }) => {
  const all = [];
  for await (const each of jobs.all({ limit: 200 })) all.push(each);
  return all;
};

beforeAll(async () => {
  const { jobs } = up.client;
  job = await jobs.wait((await jobs.submit({ type: 'session', payload: { prompt: '@say Hello \u009b31m ✓' } })).id);
  const later = { type: 'session', payload: { prompt: 'Later' }, scheduledAt: '2099-01-01T00:00:00Z' };
  await jobs.submitAll(Array(700).fill(later));
  expect(await json(['export', file])).toMatchObject({ file, jobs: 701, isExact: true });
  archive = readFileSync(file, 'utf8');
});

/** Passes requests on to the plane, until `isCut` says that the connection is lost. */
async function breakingLink(url, isCut) {
  const server = createServer((asked, answer) => {
    if (isCut(asked.url)) return asked.socket.destroy();
    const { method, headers } = asked;
    asked.pipe(
      request(url + asked.url, { method, headers }, (got) => got.pipe(answer.writeHead(got.statusCode, got.headers))),
    );
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('the file is private, and holds nothing that a terminal would obey', () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(archive).toContain('Hello \\u009b31m ✓');
});

test('a plane moves through a pipe, and importing it again changes nothing', async () => {
  const { stdout, stderr } = await bifrost(['export', '-']);
  expect(stderr).toContain('Exported 701 jobs and 0 runs');
  const other = ownSandbox();
  const { client } = await other.serve();
  expect(await other.json(['import', '-'], { stdin: stdout })).toMatchObject({ jobs: 701, changed: true });
  expect(await allJobs(client)).toEqual(await allJobs(up.client));
  expect(await client.jobs.log(job.id)).toBe(await up.client.jobs.log(job.id));
  expect((await other.bifrost(['import', '-'], { stdin: stdout })).stdout).toContain('Nothing was changed');
  expect(readdirSync(join(other.root, 'tmp')).filter((name) => name.startsWith('bifrost-'))).toEqual([]);
});

test('an import that is cut off says so, and can be undone or go on, also from a copy with a BOM and CRLF', async () => {
  const other = ownSandbox();
  const plane = await other.serve();
  const sent = [];
  let isBroken = true;
  const url = await breakingLink(plane.url, (path) => sent.push(path) && isBroken && path.endsWith('number=2'));
  const importing = (path) => other.bifrost(['import', path, '--url', url, '--token', plane.token]);

  expect(await importing(file)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('same file again') });
  expectError(await other.bifrost(['submit', 'Hello']), 1, 'An import into this plane has begun');
  expect((await other.bifrost(['import', '--undo'])).exitCode).toBe(0);
  expect(await allJobs(plane.client)).toEqual([]);

  await importing(file);
  await plane.restart();
  isBroken = false;
  sent.length = 0;
  const copy = join(other.folder, 'copy.jsonl');
  writeFileSync(copy, `\ufeff${archive.replaceAll('\n', '\r\n')}\r\n`);
  expect(await importing(copy)).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Going on') });
  expect(sent[1]).toMatch(/number=2$/);
  expect(await allJobs(plane.client)).toHaveLength(701);
});

test('a job that was running goes on in its session once its runner has moved too', async () => {
  const other = ownSandbox();
  const gate = join(other.root, 'gate');
  const old = await other.up();
  const prompt = `@say Before\n@wait ${gate}\n@say After`;
  const { id } = await old.client.jobs.submit({ type: 'session', payload: { prompt } });
  await expect.poll(() => old.client.jobs.log(id)).toContain('Before');
  await old.stop();
  const serving = await other.serve();
  await other.bifrost(['export', 'move.jsonl']);
  await serving.stop();

  const env = { BIFROST_HOME: other.newFolder('new') };
  const { client } = await other.serve({ env });
  await other.bifrost(['import', 'move.jsonl'], { env });
  writeFileSync(gate, '');
  await other.runner();
  expect(await client.jobs.wait(id)).toMatchObject({
    status: 'done',
    output: expect.stringMatching(/^Before\s+After/),
  });
  const [first, second] = other.agents.calls();
  expect(second.resumed).toBe(first.sessionId);
});

test.each([
  ['is cut short', () => archive.slice(0, 200_000)],
  ['is cut short', () => archive.slice(0, archive.indexOf('{"sha256"'))],
  ['is damaged', () => archive.replace('Later', 'Lator')],
  ['is empty', () => ''],
  ['is not a Bifrost archive', () => '{"jobs":[]}'],
  ['is compressed', () => gzipSync(archive)],
  ['was saved as UTF-16', () => Buffer.from(`\ufeff${archive}`, 'utf16le')],
  ['has other text before the archive', () => `# Monday's backup\n${archive}`],
  ['is an archive of version 2', () => archive.replace('"version":1', '"version":2')],
])('a file that %s is named before the plane is asked', async (words, content) => {
  writeFileSync(join(folder, 'bad.jsonl'), content());
  expectError(await bifrost(['import', 'bad.jsonl']), 2, `bad.jsonl ${words}`);
});

test('a plane with a history takes no import, and a wrong path is named', async () => {
  expectError(await bifrost(['import', file]), 1, 'a history of its own');
  expectError(await bifrost(['import', 'none.jsonl']), 2, 'Cannot read none.jsonl: no such file');
  expectError(await bifrost(['import', '.']), 2, 'it is a folder');
  expectError(await bifrost(['import']), 2, 'Give either a file');
  expect(await bifrost(['export', 'no/such.jsonl'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Cannot write no/such.jsonl: no such file'),
  });
});

test('an export that fails leaves the earlier file as it was, and nothing beside it', async () => {
  const url = await breakingLink(up.url, (path) => path.startsWith('/api/export/events'));
  expect((await bifrost(['export', file, '--url', url, '--token', up.token])).exitCode).toBe(3);
  expect(readFileSync(file, 'utf8')).toBe(archive);
  expect(readdirSync(folder).filter((name) => name.endsWith('.partial'))).toEqual([]);
});

test('with no name, the file is named after the time', async () => {
  const { file: made } = await json(['export']);
  expect([made, existsSync(join(folder, made))]).toEqual([
    expect.stringMatching(/^bifrost-[\d-]+T\d{6}Z\.jsonl$/),
    true,
  ]);
});
