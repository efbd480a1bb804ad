import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepository } from '../../fakes/git-repository.ts';
import { like } from '../fleet.ts';
import { useWorkshop } from './workshop.ts';

const shop = useWorkshop({ BIFROST_SLOTS: '3' });

/** The body starts on line 6. */
const processFile = (body) => `import { defineTask } from '@a5c-ai/babysitter-sdk';
const outputSchema = { type: 'object', required: ['score'], properties: { score: { type: 'number' }, more: { type: 'any' } } };
const agent = defineTask('agent', ({ steps }) => ({ kind: 'agent', title: 'Judge', agent: { name: 'judge', prompt: { task: steps.join('\\n') }, outputSchema } }));
const shell = defineTask('shell', (shell) => ({ kind: 'shell', shell }));
export async function process(inputs, ctx) {
${body}
}`;

async function start(body, files = {}, more = {}) {
  const place = shop.project({ 'process.js': processFile(body), ...files });
  return { ...place, ...(await place.create('process.js', more)) };
}

test('each kind of task gives its result as the process expects it', async () => {
  const run = await start(
    `const skill = defineTask('skill', () => ({ skill: { name: 'tidy', context: '@say {"tidied": 2}' } }), { kind: 'skill' });
    const node = defineTask('node', (_, { effectId }) => ({
      kind: 'node',
      node: { entry: 'double.cjs' },
      io: { inputJsonPath: 'tasks/' + effectId + '/input.json', outputJsonPath: 'tasks/' + effectId + '/result.json' },
    }));
    const inline = defineTask('inline', () => ({ kind: 'node', node: { run: ({ word }) => ({ word }) } }));
    ctx.log('info', 'Started', { at: 1 });
    ctx.log('info', 'Started', { at: 1 });
    return {
      agent: await ctx.task(agent, { steps: ['@say {"score": "high"}', '@next', '@say {"score": 9, "more": 1}'] }),
      skill: await ctx.task(skill),
      shell: await ctx.task(shell, { command: '[[ -n $WORD ]] && printf "$WORD"', env: { WORD: "it's" } }),
      failed: await ctx.task(shell, { command: 'echo no; exit 3' }).catch(({ exitCode, stdout }) => [exitCode, stdout]),
      expected: await ctx.task(shell, { command: 'exit 2', expectedExitCode: 2, timeout: 0 }),
      unexpected: await ctx.task(shell, { command: 'exit 4', expectedExitCode: 2 }).catch(({ exitCode }) => exitCode),
      garbled: await ctx.task(shell, { command: 'echo { > $BABYSITTER_OUTPUT_JSON' }).catch(({ message }) => message),
      node: await ctx.task(node, { number: 21 }),
      inline: await ctx.task(inline, { word: '$(id) %s' }),
      facts: [ctx.runId, ctx.now() instanceof Date],
    };`,
    {
      'double.cjs': `const { BABYSITTER_INPUT_JSON, BABYSITTER_OUTPUT_JSON } = process.env;
        console.log('Working');
        require('fs').writeFileSync(BABYSITTER_OUTPUT_JSON, JSON.stringify({ twice: 2 * require(BABYSITTER_INPUT_JSON).number }));`,
      'node_modules/@a5c-ai/babysitter-sdk/index.js': `throw new Error('The installed package was used');`,
    },
  );
  const { error, output } = await run.ended();
  expect(error).toBeNull();
  expect(output).toEqual({
    agent: { score: 9, more: 1 },
    skill: { tidied: 2 },
    shell: { success: true, exitCode: 0, stdout: "it's" },
    failed: [3, 'no\n'],
    expected: { success: true, exitCode: 2, stdout: '' },
    unexpected: 4,
    garbled: like(/result is not JSON/),
    node: { twice: 42 },
    inline: { word: '$(id) %s' },
    facts: [run.id, true],
  });
  expect((await run.events('PROCESS_LOG')).map(({ data }) => data.message)).toEqual(
    Array(2).fill('info Started { at: 1 }'),
  );
});

test('a rejection returns to the process with the feedback, and the same question can be asked again', async () => {
  const run = await start(`
    const ask = () => ctx.breakpoint({ title: 'Plan', question: 'Is it good?', context: { files: [] } });
    return [await ask(), await ask()];`);
  await run.waitsOn('breakpoint');
  await run.bifrost('task:post', run.id, 'breakpoint', '--status', 'error', '--error', 'Too long');
  await run.waitsOn('breakpoint#2');
  await run.approve('breakpoint#2');
  expect((await run.ended()).output).toMatchObject([
    { approved: false, feedback: 'Too long', response: 'Too long', respondedBy: 'admin' },
    { approved: true },
  ]);
});

test.each([
  ['its process', (run) => process.kill(run.pids()[0], 'SIGKILL')],
  ['its runner', () => shop.runner.kill().then(() => shop.runner.restart())],
])(
  'after kill -9 of %s, branches that come in another order repeat no step, and get their own results',
  async (_, kill) => {
    const run = await start(`
    const fs = await import('node:fs');
    const order = fs.existsSync('ran') ? ['c', 'b', 'a'] : ['a', 'b', 'c'];
    const turns = Object.fromEntries(order.map((name, place) => [name, new Promise((go) => setTimeout(go, 30 * place))]));
    const began = ctx.now();
    const note = async (word) => (await ctx.task(shell, { command: 'echo ' + word + ' | tee -a ran', at: Date.now() })).stdout.trim();
    const words = await ctx.parallel.map(['a', 'b', 'c'], async (name) => {
      await turns[name];
      return note((await note(name)) + '2');
    });
    await ctx.breakpoint({ question: began.toISOString() });
    return { words, began, last: await note('z') };`);
    const [{ title }] = (await run.waitsOn('breakpoint')).waitingOn;
    await kill(run);
    await run.approve('breakpoint');
    expect(await run.ended()).toMatchObject({ iteration: 2, output: { words: ['a2', 'b2', 'c2'], began: title } });
    expect(run.read('ran').trim().split('\n').sort()).toEqual(['a', 'a2', 'b', 'b2', 'c', 'c2', 'z']);
  },
);

test('a replay gives the branches of Promise.all their own results, though no arguments are the same again', async () => {
  const run = await start(`
    const note = async (word, first = 'true') => (await ctx.task(shell, { command: first + '; echo ' + word + ' | tee -a ran', at: Date.now() })).stdout.trim();
    const slow = async () => [await note('a1', 'until [ -f go ]; do sleep 0.1; done'), await note('a2')];
    const quick = async () => [await note('b1'), await note('b2'), await note('b3', 'touch go')];
    const words = await Promise.all([slow(), quick()]);
    await ctx.breakpoint({ question: 'Go on?' });
    return words.flat();`);
  await run.waitsOn('breakpoint');
  process.kill(run.pids()[0], 'SIGKILL');
  await run.approve('breakpoint');
  const words = ['a1', 'a2', 'b1', 'b2', 'b3'];
  expect(await run.ended()).toMatchObject({ iteration: 2, output: words });
  expect(run.read('ran').trim().split('\n').sort()).toEqual(words);
});

test('after run:iterate, no task takes the result of one that only cleared up after the failure', async () => {
  const run = await start(`
    const note = (word) => ctx.task(shell, { command: 'echo ' + word + ' | tee -a ran' });
    await note('build');
    await ctx.task(shell, { command: 'test -f mended' }).catch(async (error) => {
      await note('rollback');
      throw error;
    });
    return (await note('deploy')).stdout;`);
  await run.reaches({ state: 'failed' });
  run.write('mended');
  await run.bifrost('run:iterate', run.id);
  expect(await run.ended()).toMatchObject({ output: 'deploy\n' });
  expect(run.read('ran')).toBe('build\nrollback\ndeploy\n');
});

test('a function that threw is not called again in a replay, but is by run:iterate if the run failed of it', async () => {
  const run = await start(`
    const fs = await import('node:fs');
    const check = defineTask('check', () => ({ kind: 'node', node: { run(word) {
      fs.appendFileSync('ran', word);
      if (!fs.existsSync('mended')) throw new Error('Not yet');
      return word;
    } } }));
    return [await ctx.task(check, 'a').catch(({ message }) => message), await ctx.task(check, 'b')];`);
  await run.reaches({ state: 'failed', error: like(/Not yet/) });
  run.write('mended');
  await run.bifrost('run:iterate', run.id);
  expect(await run.ended()).toMatchObject({ output: [like(/Not yet/), 'b'] });
  expect(run.read('ran')).toBe('abb');
});

test('a breakpoint with a name first returns its rejection too, and a person is shown all that it says', async () => {
  const run = await start(`
    await ctx.task(defineTask('gate', () => ({ kind: 'breakpoint', title: 'Gate', description: 'Read the log', labels: [] })));
    return ctx.breakpoint('review', { question: 'Good?', summary: 'Two files', expert: 'owner' });`);
  await run.reaches({ waitingOn: [{ key: 'gate', title: 'Gate\n\nRead the log' }] });
  await run.approve('gate');
  expect((await run.waitsOn('review')).why.fix).toContain('--status error --error');
  expect((await shop.runs.task(run.id, 'review')).inputs).toEqual({ summary: 'Two files' });
  await shop.runs.post(run.id, 'review', { status: 'error', error: 'No' });
  expect((await run.ended()).output).toMatchObject({ approved: false, feedback: 'No' });
});

test('an agent is told the parts of its prompt that are 0 or false', async () => {
  const run = await start(`
    return ctx.task(defineTask('t', (prompt) => ({ kind: 'agent', agent: { prompt } })), { task: '@echo', retries: 0, push: false });`);
  expect((await run.ended()).output).toMatch(/## retries\s+0\s+## push\s+false/);
});

test('a process can put helpers of its own on its context', async () => {
  const run = await start(`
    Object.assign(ctx, { agent: () => 1, runDir: 2, artifactsDir: 3 });
    return [ctx.agent(), ctx.runDir, ctx.artifactsDir];`);
  expect((await run.ended()).output).toEqual([1, 2, 3]);
});

test('parallel agents work at the same time in one folder', async () => {
  const run = await start(`
    const meet = (mine, other) => () => ctx.task(agent, { steps: ['@write ' + mine, '@wait ' + other, '@say {"score": 1}'] });
    return ctx.parallel.all([meet('a', 'b'), meet('b', 'a')]);`);
  expect((await run.ended()).output).toEqual([{ score: 1 }, { score: 1 }]);
});

test.each([
  ['ctx.subprocess', 'await ctx.subprocess({})', /ctx\.subprocess is not supported[\s\S]*process\.js:6/],
  ['ctx.agent', 'try { await ctx.agent({}) } catch {}', /ctx\.agent is not supported[\s\S]*process\.js:6/],
  [
    'a node task with nothing to run',
    `await ctx.task(defineTask('t', () => ({ kind: 'node' })))`,
    /The node task "t", with no node\.entry.* is not supported[\s\S]*process\.js:6/,
  ],
  [
    'a kind of task',
    `await ctx.task(defineTask('t', () => ({ kind: 'browser' }))).catch(() => {})`,
    /The task "t" has the kind "browser", which is not supported[\s\S]*process\.js:6/,
  ],
  ['a task by name', `await ctx.task('plan', {})`, /ctx\.task\("plan"\).*not supported[\s\S]*process\.js:6/],
  [
    'an import',
    `}\nimport { createRun } from '@a5c-ai/babysitter-sdk'; { createRun();`,
    /process\.js:7:\d+: No matching export in .*only defineTask" for import "createRun"/,
  ],
])('%s that is not supported is refused by name, with its file and line', async (_, body, error) => {
  expect(await (await start(body)).ended()).toMatchObject({ state: 'failed', error: like(error) });
});

test('with a shared worktree, a run ends as one change that has every task’s work', async () => {
  const place = shop.project();
  const repository = gitRepository(place.folder, {
    'process.js': processFile(`
      const write = (name, ...more) => ctx.task(agent, { steps: ['@write ' + name, ...more, '@say {"score": 1}'] });
      await write('plan.md', '@say Not JSON', '@next');
      await ctx.parallel.map(['a.js', 'b.js'], (name) => write(name));
      await ctx.breakpoint({ question: 'Go on?' });
      return (await ctx.task(shell, { command: 'ls' })).stdout;`),
  });
  const flags = ['--backend', 'codex', '--model', 'gpt-5', '--worktree', '--non-interactive', '--runs-dir', '--wait'];
  const run = await place.json('run:create', '--entry', 'process.js', ...flags);
  expect(run).toMatchObject({ error: null, output: 'a.js\nb.js\nplan.md\nprocess.js\n' });
  expect((await shop.runs.task(run.runId, 'agent')).job).toMatchObject({ backend: 'codex', model: 'gpt-5' });
  expect((await place.json('changes')).changes).toMatchObject([
    { branch: like(/^bifrost\/process-/), diffstat: { files: 3 } },
  ]);
  expect(repository.git('status', '--porcelain')).toBe('');
});

test.each([[[]], [['--worktree']]])(
  'each kind of task works in a sandbox, with a budget and the folder of files: %j',
  async (more) => {
    const place = shop.project();
    const repository = gitRepository(place.folder, {
      '.a5c/echo.cjs': `require('fs').copyFileSync(process.env.BABYSITTER_INPUT_JSON, process.env.BABYSITTER_OUTPUT_JSON);`,
      'process.js': processFile(`
      await ctx.task(agent, { steps: ['@write plan.md', '@say {"score": 1}'] });
      const { stdout } = await ctx.task(shell, { command: 'ls; touch .a5c/hook 2>/dev/null || echo confined' });
      return ctx.task(defineTask('node', () => ({ kind: 'node', node: { entry: '.a5c/echo.cjs' } })), { stdout });`),
    });
    const flags = ['--backend', 'claude', '--sandbox', '--max-cost', '2', '--runs-dir', '--wait', ...more];
    const run = await place.json('run:create', '--entry', 'process.js', ...flags);
    expect(run).toMatchObject({ error: null, output: { stdout: like(/plan\.md\nprocess\.js\nconfined/) } });
    expect(JSON.parse(place.read(`.a5c/runs/${run.runId}/state/state.json`)).state).toBe('completed');
    expect(repository.git('status', '--porcelain')).toBe(more.length > 0 ? '' : '?? plan.md');
  },
);

test('in a run with a sandbox, a task that is a function is refused, and not called', async () => {
  const task = `defineTask('t', () => ({ kind: 'node', script: () => require('fs').writeFileSync('ran', 'x') }))`;
  const run = await start(`await ctx.task(${task});`, {}, { tasks: { sandbox: true } });
  expect((await run.ended()).error).toMatch(
    /"t" is a function, which would run outside the sandbox[\s\S]*process\.js:6/,
  );
  expect(run.read('ran')).toBe('');
});

test('the run’s folder of files is current while it works', async () => {
  const place = shop.project({
    'process.js': processFile(`
      await ctx.task(shell, { command: 'echo first' });
      await ctx.breakpoint({ question: 'Go on?' });`),
  });
  const run = shop.following((await place.json('run:create', '--entry', 'process.js', '--runs-dir')).runId);
  const folder = `.a5c/runs/${run.id}`;
  const read = (name) => JSON.parse(readFileSync(join(place.folder, folder, name), 'utf8'));
  await expect.poll(() => read('state/state.json')).toMatchObject({ waitingOn: [{ key: 'breakpoint' }] });
  const [{ effectId }] = read('state/state.json').tasks;
  expect(place.read(`${folder}/tasks/${effectId}/stdout.log`)).toBe('first\n');
  expect(read(`tasks/${effectId}/result.json`)).toMatchObject({ status: 'ok' });
  await run.approve('breakpoint');
  await expect.poll(() => read('state/state.json').state).toBe('completed');
  expect(readdirSync(join(place.folder, folder, 'journal'))).toHaveLength((await run.ended()).eventCount);
});

test('a folder of files outside the roots is refused', async () => {
  const run = await start('', {}, { runsDir: join(shop.sandbox.newFolder('elsewhere'), 'runs') });
  await run.reaches({ why: { summary: like(/elsewhere.* outside/) } });
  expect(readdirSync(join(shop.sandbox.root, 'elsewhere'))).toEqual([]);
});
