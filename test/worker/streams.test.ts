import { EventSourceParserStream } from 'eventsource-parser/stream';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import {
  call,
  claim,
  history,
  JOBS,
  log,
  ok,
  pass,
  patch,
  SECOND,
  send,
  show,
  submit,
  useEmptyPlane,
} from './plane.ts';
import { ScriptedRunner, text } from './scripted-runner.ts';

useEmptyPlane();

const open = (job, lastEventId) =>
  send('GET', `/jobs/${job.id}/stream`, undefined, { headers: lastEventId ? { 'last-event-id': lastEventId } : {} });

function read(response) {
  const events = [];
  const parsed = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  const ended = parsed.pipeTo(
    new WritableStream({ write: (event) => void events.push({ ...event, data: JSON.parse(event.data) }) }),
  );
  const output = () => events.filter(({ event }) => event === 'output');
  return {
    events,
    ended,
    output,
    text: () =>
      output()
        .map(({ data }) => data.text)
        .join(''),
  };
}

const watch = async (job, lastEventId) => read(await open(job, lastEventId));
const lines = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => text(from + n));
const joined = (chunks) => chunks.map((chunk) => chunk.text).join('');

async function connected() {
  const job = await submit();
  const runner = new ScriptedRunner();
  await runner.connect();
  return { job, runner };
}

test('a stream replays, follows live output before it is stored, and ends with the job', async () => {
  const { job, runner } = await connected();
  await runner.report(job, { chunks: lines(1, 2) });
  const viewer = await watch(job);
  await expect.poll(() => runner.pushes).toMatchObject([{ watched: [job.id], joined: [job.id] }]);
  runner.live(job, lines(3, 3));
  await expect.poll(viewer.text).toBe(joined(lines(1, 3)));
  expect((await show(job)).output).toBe(joined(lines(1, 2)));

  await runner.finish(job, { chunks: lines(3, 4) });
  await viewer.ended;
  expect(viewer.text()).toBe(joined(lines(1, 4)));
  expect(viewer.events[0]).toMatchObject({ event: 'status', data: { status: 'running' } });
  expect(viewer.events.at(-1)).toMatchObject({ event: 'end', data: await show(job) });
});

test('a viewer that joins between two blocks misses nothing, though live output overtakes the block', async () => {
  const { job, runner } = await connected();
  const viewer = await watch(job);
  runner.live(job, lines(4, 4));
  runner.live(job, lines(5, 5));
  await runner.report(job, { chunks: lines(1, 3) });
  await expect.poll(viewer.text).toBe(joined(lines(1, 5)));
  await runner.finish(job, { chunks: lines(4, 5) });
  await viewer.ended;
  expect(viewer.text()).toBe(joined(lines(1, 5)));
});

test('live output that was lost is asked for, and a viewer that leaves is sent no more', async () => {
  const { job, runner } = await connected();
  const reader = (await open(job)).body.getReader();
  void (async () => {
    while (!(await reader.read()).done);
  })();
  let seq = 1;
  await expect
    .poll(async () => {
      runner.live(job, [text(++seq)]);
      await pass(1000);
      return runner.pushes.flatMap(({ flush = [] }) => flush);
    })
    .toEqual([job.id]);
  await reader.cancel();
  await expect.poll(() => runner.pushes.at(-1).watched).toEqual([]);
});

test('a job that starts while it is watched is told to stream', async () => {
  const job = await submit();
  const viewer = await watch(job);
  const runner = new ScriptedRunner();
  expect(await runner.connect()).toMatchObject({ watched: [job.id] });
  await runner.finish(job);
  await viewer.ended;
  expect(viewer.events.at(-1).data.status).toBe('done');
});

test('Last-Event-ID goes on from any event, across leases', async () => {
  const { job, runner } = await connected();
  await runner.report(job, { chunks: lines(1, 3), outcome: { result: 'handed_back' } });
  await runner.finish(job, { chunks: [text(1, 'again\n'), text(2, 'the end\n')] });
  const whole = await watch(job);
  await whole.ended;
  expect(whole.text()).toBe(`${joined(lines(1, 3))}The job was interrupted here, and started again.again\nthe end\n`);
  for (const [place, { id }] of whole.output().entries()) {
    const rest = await watch(job, id);
    await rest.ended;
    expect(rest.output()).toEqual(whole.output().slice(place + 1));
  }
  expect((await open(job, 'yesterday')).status).toBe(400);
});

test("an agent's text cannot forge an event", async () => {
  const job = await claim(await submit());
  const viewer = await watch(job);
  const output = 'a\n\nevent: end\ndata: {}\n\n\r😀';
  await patch(job, { status: 'done', output });
  await viewer.ended;
  expect([viewer.text(), viewer.events.filter(({ event }) => event === 'end').length]).toEqual([output, 1]);
});

test('a viewer that stops reading still gets everything, once', async () => {
  const { job, runner } = await connected();
  const response = await open(job);
  const chunks = Array.from({ length: 400 }, (_, n) => text(n + 1, `${n}`.padEnd(15_000, '.')));
  for (let sent = 0; sent < chunks.length; sent += 25)
    await runner.report(job, { chunks: chunks.slice(sent, sent + 25) });
  await runner.finish(job);
  const viewer = read(response);
  await viewer.ended;
  expect(viewer.text() === joined(chunks)).toBe(true);
});

test('a long log keeps its head and tail within the cap, and so does the output', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const chunks = Array.from({ length: 900 }, (_, n) => text(n + 1, `<${n}>`.padEnd(15_000, '.')));
  for (let sent = 0; sent < chunks.length; sent += 100)
    await runner.report(job, { chunks: chunks.slice(sent, sent + 100) });
  const [kept, { output }] = [await log(job), await show(job)];
  expect(kept.length).toBeLessThanOrEqual(2 * LIMITS.logHalfBytes);
  expect(kept.length).toBeGreaterThan(1.8 * LIMITS.logHalfBytes);
  expect(kept.match(/<0>|<450>|left out|<899>/g)).toEqual(['<0>', 'left out', '<899>']);
  expect(output.length).toBeLessThanOrEqual(LIMITS.outputChars);
  expect(output.match(/<0>|<450>|cut|<899>/g)).toEqual(['<0>', 'cut', '<899>']);
});

test('the log and the history ask a connected runner for what it has not yet handed in', async () => {
  const { job, runner } = await connected();
  const reading = log(job);
  await expect.poll(() => runner.pushes).toMatchObject([{ flush: [job.id] }]);
  await runner.report(job, { chunks: lines(1, 1) });
  expect(await reading).toBe('line 1\n');
});

test('the channel has prompt, start, tools used and completion, and the log has it all as plain text', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const tool = (seq, name) => ({ seq, type: 'tool', tool: name, text: 'a.ts' });
  await runner.finish(job, {
    chunks: [text(1, '<b>Look</b>'), tool(2, 'Read'), tool(3, 'Read'), tool(4, 'Edit'), text(5, 'Fixed')],
  });
  expect((await ok('GET', `${JOBS}/${job.id}/events`)).channel).toBe(`#job-${job.id}`);
  expect(await history(job)).toMatchObject([
    { type: 'prompt', text: 'Fix it' },
    { type: 'start', text: 'Started on laptop with claude (opus), attempt 1.' },
    { type: 'progress', text: 'Used Read ×2, Edit.', data: { tools: { Read: 2, Edit: 1 } } },
    { type: 'completion', status: 'done' },
  ]);
  const { body, headers } = await call('GET', `${JOBS}/${job.id}/log`);
  expect(body).toBe('<b>Look</b>\n[Read] a.ts\n[Read] a.ts\n[Edit] a.ts\nFixed');
  expect([headers.get('content-type'), headers.get('x-content-type-options')]).toEqual([
    'text/plain; charset=utf-8',
    'nosniff',
  ]);
});

test('a cancelled job keeps the output that arrives after it', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  await ok('DELETE', `/jobs/${job.id}`);
  await runner.report(job, { chunks: lines(1, 1), outcome: { result: 'handed_back' } });
  expect(await show(job)).toMatchObject({ status: 'cancelled', output: 'line 1\n' });
});

test('tools are told at once, then once a minute, and the rest before the end', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  for (let seq = 1; seq <= 7; seq++) {
    await runner.report(job, { chunks: [{ seq, type: 'tool', tool: 'Read', text: '' }] });
    await pass(15 * SECOND);
  }
  await runner.finish(job);
  expect((await history(job)).slice(2).map(({ text }) => text)).toEqual([
    'Used Read.',
    'Used Read ×4.',
    'Used Read ×2.',
    'Done.',
  ]);
});

test('a long log is replayed as a short one is, from its start and from any event', async () => {
  const job = await submit();
  const runner = await ScriptedRunner.started();
  const chunks = Array.from({ length: 300 }, (_, n) => text(n + 1, `${n}`.padEnd(2000, '.')));
  await runner.report(job, { chunks: chunks.slice(0, 200), outcome: { result: 'crashed', error: 'It died.' } });
  await runner.finish(job, { chunks: chunks.slice(0, 100) });
  const idsAfter = async (id) => {
    const { body } = await call('GET', `${JOBS}/${job.id}/stream`, undefined, { headers: { 'last-event-id': id } });
    return body.match(/(?<=^id: ).*/gm) ?? [];
  };
  const all = await idsAfter('');
  expect(all).toEqual([
    ...chunks.slice(0, 200).map(({ seq }) => `1:${seq}`),
    ...Array.from({ length: 101 }, (_, seq) => `1:200,2:${seq}`),
  ]);
  for (const place of [0, 199, 200, 295, 300]) expect(await idsAfter(all[place])).toEqual(all.slice(place + 1));
});

test('a long log of a running job is replayed, and then followed', async () => {
  const { job, runner } = await connected();
  const chunks = Array.from({ length: 200 }, (_, n) => text(n + 1, `${n}`.padEnd(2000, '.')));
  await runner.report(job, { chunks: chunks.slice(0, 150) });
  const response = await open(job);
  await runner.report(job, { chunks: chunks.slice(150, 199) });
  const viewer = read(response);
  await expect.poll(() => viewer.output().length).toBe(199);
  await runner.finish(job, { chunks: chunks.slice(199) });
  await viewer.ended;
  expect(viewer.text()).toBe(joined(chunks));
  const others = viewer.events.filter(({ event }) => event !== 'output');
  expect(others.map(({ event, data }) => `${event} ${data.status}`)).toEqual([
    'status running',
    'status done',
    'end done',
  ]);
});
