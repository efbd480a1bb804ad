import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OUTPUT_LOST } from '../../../src/protocol/output.ts';
import { LeaseFiles } from '../../../src/runner/spool/lease-files.ts';
import { Outbox } from '../../../src/runner/spool/outbox.ts';
import { scratchFolders } from '../scratch.ts';

const LEASE = { jobId: 'job-1', lease: 1 };

function openOutbox(folder, { partBytes, diskFailed = (error) => expect.fail(error) } = {}) {
  const files = new LeaseFiles(folder, partBytes);
  return { files, outbox: new Outbox(LEASE, files, { due() {}, diskFailed }) };
}

const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ write: fc.string({ unit: 'binary', maxLength: 30 }) }) },
  { weight: 1, arbitrary: fc.record({ session: fc.uuid() }) },
  { weight: 4, arbitrary: fc.record({ send: fc.constantFrom('whole', 'lost', 'reply lost', 'twice', 'late') }) },
);

test('whatever the network loses or repeats, and across a crash, the plane gets the whole output in order', () => {
  const { base } = scratchFolders();
  let run = 0;
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: 'max' }), fc.boolean(), (steps, crashes) => {
      const folder = join(base, String(run++));
      let { outbox, files } = openOutbox(folder);
      files.create();
      const plane = { chunks: [], sessionId: undefined, outcome: undefined };
      const stored = () => plane.chunks.at(-1)?.seq ?? 0;
      const store = ({ chunks }) => plane.chunks.push(...chunks.filter(({ seq }) => seq > stored()));
      const late = [];
      const send = (fate) => {
        const { update } = outbox.takeUpdate(400);
        if (fate === 'late') late.push(update);
        if (fate === 'lost' || fate === 'late') return outbox.dueWithin(0);
        for (const each of [update, ...late.splice(0), ...(fate === 'twice' ? [update] : [])]) store(each);
        plane.sessionId = update.sessionId ?? plane.sessionId;
        plane.outcome = update.outcome;
        if (fate === 'reply lost') outbox.dueWithin(0);
        else outbox.acknowledge(update, stored());
      };

      for (const { write, session, send: fate } of steps) {
        if (write !== undefined) outbox.write({ type: 'text', text: write });
        if (session) outbox.record({ sessionId: session });
        if (fate) send(fate);
      }
      outbox.finish({ result: 'done' });
      if (crashes) {
        ({ outbox, files } = openOutbox(folder));
        outbox.recover();
      }
      while (!plane.outcome) {
        expect(outbox.dueAt).toBeLessThanOrEqual(performance.now());
        send('whole');
      }

      const written = steps.flatMap(({ write }) => write ?? []);
      expect(plane.chunks).toEqual(written.map((text, index) => ({ seq: index + 1, type: 'text', text })));
      expect(plane.sessionId).toBe(steps.findLast(({ session }) => session)?.session);
      expect(plane.outcome.result).toBe('done');
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('output waits for more until its block is full, and a session id does not wait', () => {
  const isDue = ({ dueAt }) => dueAt <= performance.now();
  const { outbox, files } = openOutbox(scratchFolders().base);
  outbox.write({ type: 'text', text: 'a' });
  expect(outbox.dueAt - performance.now()).toBeGreaterThan(5000);
  outbox.record({ sessionId: 's' });
  expect(isDue(outbox)).toBe(true);
  outbox.acknowledge(outbox.takeUpdate(1000).update, 1);
  expect(isDue(outbox)).toBe(false);
  for (let count = 0; count < 32; count++) outbox.write({ type: 'text', text: 'a'.repeat(16_000) });
  expect(isDue(outbox)).toBe(true);
  expect(outbox.takeUpdate(1000).update).not.toHaveProperty('sessionId');
  files.close();
});

test('a line that a crash tore costs only itself', () => {
  const { base } = scratchFolders();
  const first = openOutbox(base);
  first.outbox.write({ type: 'text', text: 'whole' });
  first.outbox.record({ sessionId: 's' });
  first.files.close();
  for (const name of readdirSync(base)) appendFileSync(join(base, name), '\n{"seq":2,"ty');
  recovered(base);
  expect(recovered(base)).toMatchObject({
    chunks: [{ seq: 1, text: 'whole' }],
    sessionId: 's',
    outcome: { result: 'crashed' },
  });
});

function recovered(folder) {
  const { outbox } = openOutbox(folder);
  outbox.recover();
  if (!outbox.isFinished) outbox.finish({ result: 'crashed', error: 'The runner died.' });
  return outbox.takeUpdate(100_000).update;
}

/** A job of four chunks that is done, of which the plane has `stored`, and one of whose files then gets damaged. */
function damaged(file, damage, stored = 0) {
  const { base } = scratchFolders();
  const { outbox } = openOutbox(base);
  for (const text of 'abcd') outbox.write({ type: 'text', text });
  outbox.acknowledge(outbox.takeUpdate(1000).update, stored);
  outbox.finish({ result: 'done' });
  writeFileSync(join(base, file), damage(readFileSync(join(base, file), 'utf8')));
  return recovered(base);
}

test.each([
  ['cut within a line', (text) => text.slice(0, text.indexOf('"c"')), ['a', 'b', OUTPUT_LOST]],
  ['cut between lines', (text) => text.slice(0, text.lastIndexOf('\n')), ['a', 'b', 'c', OUTPUT_LOST]],
  ['emptied', () => '', [OUTPUT_LOST]],
  ['garbled', (text) => text.replace('"b"', '\0\0\0'), ['a', OUTPUT_LOST, 'c', 'd']],
  ['garbled into other JSON', (text) => text.replace(/.*"b".*/, 'null'), ['a', OUTPUT_LOST, 'c', 'd']],
])('output that was %s is marked as lost, in the log and in a warning', (_, damage, texts) => {
  const { chunks, outcome } = damaged('output-0.jsonl', damage);
  expect(chunks.map(({ text }) => text)).toEqual(texts);
  expect(outcome).toMatchObject({ result: 'done', warnings: [expect.stringMatching(/output was lost/)] });
});

test('damage to output that the plane has already is no loss', () => {
  expect(damaged('output-0.jsonl', () => '', 4)).toMatchObject({ chunks: [], outcome: { warnings: [] } });
});

test('an outcome that was damaged is not taken for the death of the runner', () => {
  const { outcome } = damaged('facts.jsonl', (text) => text.slice(0, -9));
  expect(outcome.error).toMatch(/was damaged, so how the job ended was lost/);
});

test('the log on disk keeps its first part and its last two', () => {
  const { outbox, files } = openOutbox(scratchFolders().base, { partBytes: 1000 });
  for (let count = 0; count < 20; count++) outbox.write({ type: 'text', text: 'a'.repeat(500) });
  outbox.finish({ result: 'done' });
  expect([...files.readChunks()].map(({ chunk }) => chunk.seq)).toEqual([1, 2, 17, 18, 19, 20]);
  expect(recovered(files.folder).outcome.warnings).toEqual([]);
});

test('when the disk fails, output goes on from memory and the outcome has a warning', () => {
  const { lease } = scratchFolders('lease');
  const failures = [];
  const { outbox } = openOutbox(lease, { diskFailed: (error) => failures.push(error) });
  rmSync(lease, { recursive: true });
  outbox.write({ type: 'text', text: 'kept' });
  outbox.finish({ result: 'done' });
  expect(failures).not.toEqual([]);
  expect(outbox.takeUpdate(1000).update).toMatchObject({
    chunks: [{ text: 'kept' }],
    outcome: { result: 'done', warnings: [expect.stringMatching(/could not write to its disk/)] },
  });
});

test('a flood is sent at full speed up to the head that the plane keeps, slowly after it, and at once at its end', () => {
  const { outbox, files } = openOutbox(join(scratchFolders().base, 'flood'));
  files.create();
  for (let chunk = 0; chunk < 800; chunk++) outbox.write({ type: 'text', text: 'x'.repeat(15_000) });
  const isNextDueAtOnce = () => {
    const { update } = outbox.takeUpdate(1_000_000);
    outbox.acknowledge(update, update.chunks.at(-1).seq);
    return outbox.dueAt <= performance.now();
  };
  expect(Array.from({ length: 7 }, isNextDueAtOnce)).toEqual([true, true, true, true, true, true, false]);
  outbox.finish({ result: 'done' });
  expect(isNextDueAtOnce()).toBe(true);
});
