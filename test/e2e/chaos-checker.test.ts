import { describe, expect, test } from 'vitest';
import { check } from '../chaos/checker.ts';

const start = (id, life = 'ash#1', job = 'job1', origin = 'fresh') => [`start ${id} ${job} ${life} ${origin} id1 free`];
const write = (id, ...lines) => lines.flatMap((line) => [`writing ${id} ${line}`, `wrote ${id} ${line}`]);
const wholeRun = (id, life) => [...start(id, life), ...write(id, 1, 2, 3), `end ${id} done`];
const text = (id, ...lines) => lines.map((line) => `<${id}:${line}>`).join('\n\n');

/** By default one portable job, which the execution `b` finished on ash. */
function judge(entries, record = {}, { portable = true, sandbox = false, others = [], ...more } = {}) {
  const { spokenTo = [], answers = [], changes = [], targets = {}, issues = [] } = more;
  const output = text('b', 1, 2, 3);
  const done = { id: 'id1', title: 'job1', status: 'done', errorKind: null, runnerName: 'ash', output, log: output };
  return check({
    ledger: `${entries.join('\n')}\n`,
    acknowledged: [{ name: 'job1', id: 'id1', portable, sandbox }],
    records: [...(record ? [{ ...done, ...record }] : []), ...others],
    slots: 1,
    talk: { spokenTo, answers },
    landings: { changes, targets },
    issues,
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

  test('a sandboxed job may never see outside', () => {
    expect(broken(wholeRun('b'), {}, { sandbox: true })).toEqual(['unconfined']);
    const confined = wholeRun('b').map((entry) => entry.replace('free', 'confined'));
    expect(broken(confined, {}, { sandbox: true })).toEqual([]);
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

describe('messages', () => {
  const DELIVERED = '2027-01-01T00:00:00Z';
  const spoken = (held, { ending = 'done', listed = { m1: DELIVERED, m2: DELIVERED } } = {}) =>
    broken(
      [...start('b'), ...write('b', 1, 2, 3), `end b ${ending} ${held}`],
      ending === 'fail' ? { status: 'failed', errorKind: 'agent' } : {},
      {
        spokenTo: [
          {
            ...{ job: 'job1', sent: ['m1', 'm2'], refused: ['m3'] },
            listed: Object.entries(listed).map(([text, deliveredAt]) => ({ text, deliveredAt })),
          },
        ],
      },
    );

  test.each([
    ['m1 m2', []],
    ['m1', ['messageLost']],
    ['m1 m2 m2', ['messageRepeated']],
    ['m2 m1', ['messageMisplaced']],
    ['m1 m2 m3', ['messageMisplaced']],
  ])('a session that ends with %s, of two sent and one refused, is %j', (held, rules) => {
    expect(spoken(held)).toEqual(rules);
  });

  test('only a failure may leave a message unread, and the plane must keep it and say so', () => {
    const listed = { m1: DELIVERED, m2: null };
    expect(spoken('m1', { ending: 'fail', listed })).toEqual([]);
    expect(spoken('m1', { listed })).toEqual(['messageLost']);
    expect(spoken('m1', { ending: 'fail' })).toEqual(['messageLost']);
    expect(spoken('m1', { ending: 'fail', listed: { m1: DELIVERED } })).toEqual(['messageLost']);
  });
});

describe('answers', () => {
  const given = (text, more = {}) => ({ job: 'job1', questionId: 'q1', text, isAccepted: true, ...more });
  const [first, second] = [given('a1'), given('a2', { isAccepted: false })];
  const permit = given('a1', { permits: true });

  test.each([
    [['told b a1'], [first, second], []],
    [[], [first, second], ['answerLost']],
    [['told b a1', 'told b a2'], [first, second], ['answerDoubled']],
    [['told b a1', 'told b a2'], [first, given('a2')], ['answerDoubled']],
    [['allowed b'], [permit], []],
    [[], [permit], ['answerLost']],
    [['allowed b', 'allowed b'], [permit], ['unpermitted']],
    [['allowed b'], [], ['unpermitted']],
  ])('%j after %j is %j', (entries, answers, rules) => {
    expect(broken(wholeRun('b').toSpliced(1, 0, ...entries), {}, { answers })).toEqual(rules);
  });

  test('a permission for once does not count again when its session is resumed', () => {
    const entries = [...start('a'), 'allowed a', ...start('b', 'ash#1', 'job1', 'a'), 'allowed b'];
    expect(broken([...entries, ...wholeRun('b').slice(1)], {}, { answers: [permit] })).toEqual(['unpermitted']);
  });

  test('only the kill of its runner excuses an answer that a waiting agent never got', () => {
    const after = (...entries) =>
      broken([...start('a'), ...entries, ...wholeRun('b', 'ash#2')], {}, { answers: [first] });
    expect([after(), after('kill ash#1')]).toEqual([['answerLost'], []]);
  });
});

describe('landings', () => {
  const history = [
    { commit: 'c1', tree: 't1', isByHand: true },
    { commit: 'c2', tree: 't2', isByHand: false },
  ];

  test.each([
    [{}, {}, []],
    [{ state: 'open' }, {}, ['landingLost']],
    [{}, { files: [] }, ['landingLost']],
    [{}, { shared: [] }, ['landingLost']],
    [{ wanted: 'discarded', state: 'discarded' }, {}, ['landingLost']],
    [{ wanted: 'discarded', state: 'discarded' }, { files: [], shared: [] }, []],
    [{}, { shared: ['job1', 'job1'] }, ['landingDoubled']],
    [{}, { history: [...history, { commit: 'c3', tree: 't2' }] }, ['landingDoubled']],
    [{}, { history: [...history, { commit: 'c3', tree: 't3' }], tips: ['c3'] }, ['unchecked']],
    [{}, { tips: ['c2', 'gone', 'c1'] }, ['rewound']],
  ])('a change with %j on a target with %j is %j', (change, target, rules) => {
    const changes = [{ job: 'job1', runner: 'ash', shares: true, wanted: 'landed', state: 'landed', ...change }];
    const ash = { history, tips: ['c2', 'c1'], files: ['job1.txt'], shared: ['job1'], ...target };
    expect(broken([...wholeRun('b'), 'checked t2'], {}, { changes, targets: { ash } })).toEqual(rules);
  });
});

describe('a forge', () => {
  const ran = (job, jobId = job) =>
    [...start(jobId, 'ash#1', job), ...write(jobId, 1), `end ${jobId} done`].map((entry) =>
      entry.replace('id1', jobId),
    );
  const record = (id) => ({ id, title: id, status: 'done', runnerName: 'ash', output: text(id, 1), log: text(id, 1) });
  const whole = { job: 'issue', feedbackJob: 'fix', isReviewed: true, merged: [true], state: 'landed' };
  const there = { comments: ['merged'], replies: ['Done'], files: ['issue.txt', 'fix.txt'] };
  const after = (fate, entries = [...ran('issue'), ...ran('fix')], ids = ['issue', 'fix']) =>
    broken([...wholeRun('b'), ...entries], {}, { issues: [{ ...whole, ...there, ...fate }], others: ids.map(record) });

  test.each([
    [{}, []],
    [{ merged: [true, false] }, ['forgeDoubled']],
    [{ comments: ['merged', 'merged'] }, ['forgeDoubled']],
    [{ isReviewed: false }, ['forgeDoubled']],
    [{ refusal: '409 merge push out of date' }, ['landingLost']],
    [{ replies: [] }, ['forgeLost']],
    [{ files: ['issue.txt'] }, ['forgeLost']],
    [{ state: 'open' }, ['forgeLost']],
    [{ comments: ['at work'] }, ['forgeLost']],
  ])('an issue with %j is %j', (fate, rules) => {
    expect(after(fate)).toEqual(rules);
  });

  test('feedback gets one job', () => {
    expect(after({}, ran('issue'), ['issue'])).toEqual(['forgeLost']);
    const twice = [...ran('issue'), ...ran('fix'), ...ran('fix', 'again')];
    expect(after({}, twice, ['issue', 'fix', 'again'])).toEqual(expect.arrayContaining(['forgeDoubled', 'duplicate']));
  });
});

test.each(['wrote nobody 1', ...start('b'), 'start c', 'noise'])('a ledger with "%s" is refused', (entry) => {
  expect(() => judge([...start('b'), entry])).toThrow(`Entry 2 of the ledger makes no sense: "${entry}"`);
});
