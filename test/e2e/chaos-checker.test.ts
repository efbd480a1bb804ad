import { describe, expect, test } from 'vitest';
import { check } from '../chaos/checker.ts';

const start = (id, life = 'ash#1', job = 'job1') => [`start ${id} ${job} ${life} fresh`];
const write = (id, ...lines) => lines.flatMap((line) => [`writing ${id} ${line}`, `wrote ${id} ${line}`]);
const wholeRun = (id, life) => [...start(id, life), ...write(id, 1, 2, 3), `end ${id} done`];
const text = (id, ...lines) => lines.map((line) => `<${id}:${line}>`).join('\n\n');

/** By default one portable job, which the execution `b` finished on ash. */
function judge(entries, record = {}, { portable = true, others = [] } = {}) {
  const output = text('b', 1, 2, 3);
  const done = { id: 'id1', title: 'job1', status: 'done', errorKind: null, runnerName: 'ash', output, log: output };
  return check({
    ledger: `${entries.join('\n')}\n`,
    acknowledged: [{ name: 'job1', id: 'id1', portable }],
    records: [...(record ? [{ ...done, ...record }] : []), ...others],
    slots: 1,
  });
}

const broken = (...args) => judge(...args).violations.map(({ rule }) => rule);
const logWith = (...linesOfA) => ({ log: text('a', ...linesOfA) + text('b', 1, 2, 3) });

describe('jobs', () => {
  test('a job that ran once and was recorded whole breaks no rule', () => {
    expect(judge(wholeRun('b'))).toMatchObject({ violations: [], counts: { executions: 1, linesChecked: 3 } });
  });

  test('an acknowledged job is lost if the plane lacks it, or has another under its id', () => {
    expect(broken(wholeRun('b'), null)).toEqual(['lost']);
    expect(broken(wholeRun('b'), { title: 'job2' })).toEqual(['lost']);
  });

  test.each(['scheduled', 'pending', 'running', 'rate_limited'])('a job that is left %s is stuck', (status) => {
    expect(broken(wholeRun('b'), { status })).toEqual(['stuck']);
  });

  test('a job that no acknowledgement names is a duplicate', () => {
    expect(broken(wholeRun('b'), {}, { others: [{ id: 'id2', title: 'job1' }] })).toEqual(['duplicate']);
  });

  test('only a portable job may move', () => {
    const moved = [...start('a', 'birch#1'), ...write('a', 1), ...wholeRun('b')];
    expect(judge(moved, logWith(1))).toMatchObject({ violations: [], counts: { moved: 1 } });
    expect(broken(moved, logWith(1), { portable: false })).toEqual(['strayed']);
  });

  test('any job may move that a limit has turned away before it did anything', () => {
    const moved = [...start('a', 'birch#1'), 'end a limit', ...wholeRun('b')];
    expect(broken(moved, {}, { portable: false })).toEqual([]);
  });
});

describe('overlaps', () => {
  test('one entry of an execution after the start of the next is an overlap', () => {
    const [startOfB, ...restOfB] = wholeRun('b');
    expect(broken([...start('a'), 'writing a 1', startOfB, 'wrote a 1', ...restOfB], logWith(1))).toEqual(['overlap']);
  });

  test('an orphan overlaps with every successor that it outlives, though its runner was killed', () => {
    const entries = [...start('a'), 'kill ash#1', ...start('c', 'ash#2'), ...wholeRun('b', 'ash#2'), ...write('a', 1)];
    expect(broken(entries)).toEqual(['overlap', 'overlap']);
  });

  test('executions of different jobs do not overlap', () => {
    expect(broken([...start('x', 'ash#1', 'job2'), ...wholeRun('b'), ...write('x', 1)])).toEqual([]);
  });
});

describe('results', () => {
  const failing = [...start('b'), ...write('b', 1, 2, 3), 'end b fail'];

  test('a failure that the agent chose is the right result', () => {
    expect(broken(failing, { status: 'failed', errorKind: 'agent' })).toEqual([]);
  });

  test.each([
    ['is done though its agent failed', failing, {}],
    ['is done though no agent ran', ['kill ash#1'], { log: '' }],
    ['is done though its latest execution never finished', [...wholeRun('b'), ...start('c')], {}],
    ['failed though its agent finished', wholeRun('b'), { status: 'failed', errorKind: 'runner_lost' }],
    ['was cancelled by nobody', wholeRun('b'), { status: 'cancelled' }],
    ['names another runner', wholeRun('b'), { runnerName: 'birch' }],
    ['has a cut output', wholeRun('b'), { output: text('b', 1, 2) }],
    ['has a stale output', [...wholeRun('a'), ...wholeRun('b')], { ...logWith(1, 2, 3), output: text('a', 1, 2, 3) }],
  ])('a job that %s has the wrong result', (_, entries, record) => {
    expect(broken(entries, record)).toEqual(['result']);
  });
});

describe('output', () => {
  const interrupted = [...start('a'), ...write('a', 1, 2, 3)];
  const killed = [...interrupted, 'kill ash#1', ...wholeRun('b', 'ash#2')];

  test.each([
    [[1, 3], ['lineLost']],
    [[1], ['lineLost', 'lineLost']],
    [[1, 2, 2, 3], ['lineRepeated']],
    [[1, 3, 2], ['lineMisplaced']],
    [[1, 2, 3, 4], ['lineMisplaced']],
  ])('the log %j of three lines is %j', (lines, rules) => {
    expect(broken([...interrupted, ...wholeRun('b')], logWith(...lines))).toEqual(rules);
  });

  test('a line of an execution that the job never had is misplaced', () => {
    expect(broken(wholeRun('b'), logWith(1))).toEqual(['lineMisplaced']);
  });

  test('a line whose agent was killed as it wrote it may be in the log once, or not at all', () => {
    const entries = [...start('a'), ...write('a', 1), 'writing a 2', ...wholeRun('b')];
    expect(judge(entries, logWith(1))).toMatchObject({ violations: [], counts: { linesInDoubt: 1 } });
    expect(broken(entries, logWith(1, 2))).toEqual([]);
    expect(broken(entries, logWith(1, 2, 2))).toEqual(['lineRepeated']);
    expect(broken(entries, logWith())).toEqual(['lineLost']);
  });

  test('the kill of a runner excuses the end of an output, but no hole and no repeat', () => {
    expect(judge(killed, logWith(1))).toMatchObject({ violations: [], counts: { cutOff: 1, linesCutOff: 2 } });
    expect(broken(killed, logWith(2))).toEqual(['lineLost']);
    expect(broken(killed, logWith(1, 1))).toEqual(['lineRepeated']);
  });

  test('the kill of another process of the runner excuses nothing', () => {
    expect(broken([...interrupted, ...wholeRun('b', 'ash#2'), 'kill ash#2'], logWith(1, 2))).toEqual(['lineLost']);
  });

  test('a kill does not excuse an execution that the runner had long finished with', () => {
    const later = [...start('x', 'ash#1', 'job2'), ...start('y', 'ash#1', 'job3')];
    const entries = [...interrupted, ...later, 'kill ash#1', ...wholeRun('b', 'ash#2')];
    expect(broken(entries, logWith(1, 2))).toEqual(['lineLost']);
  });

  test('a kill does not excuse the execution that gave the result', () => {
    expect(broken([...wholeRun('b'), 'kill ash#1'], { log: text('b', 1, 2) })).toEqual(['lineLost']);
  });
});

test.each(['wrote nobody 1', 'start b job1 ash#1 fresh', 'start c', 'noise'])(
  'a ledger with "%s" is refused',
  (entry) => {
    expect(() => judge([...start('b'), entry])).toThrow(`Entry 2 of the ledger makes no sense: "${entry}"`);
  },
);
