// A run's process that says what the test tells it to, through a scripted runner.
import { CAPABILITIES } from '../../../src/protocol/capabilities.ts';
import { call, ok } from '../plane.ts';
import { ScriptedRunner } from '../scripted-runner.ts';

export const RUNS = '/api/runs';
export const REQUEST = { processId: 'release', entry: '/work/app/release.js' };

export const runHost = (name = 'laptop', profile = {}, options = {}) =>
  ScriptedRunner.started(
    name,
    { capabilities: [...CAPABILITIES], roots: [{ name: 'work', path: '/work' }], ...profile },
    options,
  );

export const agentJob = { type: 'session', payload: { prompt: 'Fix it' } };

export class ScriptedProcess {
  /** The plane's latest word on the run to this runner, if it had one. */
  order;

  constructor(id, runner, instance = 'first start') {
    Object.assign(this, { id, runner, instance, path: `${RUNS}/${id}` });
  }

  static async created(runner) {
    return new ScriptedProcess((await ok('POST', RUNS, REQUEST)).runId, runner);
  }

  static async loaded(runner) {
    const run = await ScriptedProcess.created(runner ?? (await runHost()));
    await run.load();
    return run;
  }

  async exchange(...reports) {
    const reply = await this.runner.exchange({ runs: { instance: this.instance, reports } });
    this.order = reply.runs.find(({ runId }) => runId === this.id);
    return this.order;
  }

  report(messages = [], more = {}) {
    const { lease, head, taken } = this.order;
    return { runId: this.id, lease, seen: head, offset: taken, messages, ...more };
  }

  say(...messages) {
    return this.exchange(this.report(messages.map((message) => ({ afterSeq: 0, ...message }))));
  }

  async load(sourceHash = 'source') {
    await this.exchange();
    return this.say({ type: 'loaded', sourceHash });
  }

  /** Asks for a task, and gives its job. */
  async task(key, more = {}) {
    await this.say({ type: 'task', key, job: agentJob, ...more });
    return (await this.step(key)).job;
  }

  ask = (key) => this.say({ type: 'breakpoint', key, question: 'Ship it?' });
  show = (part = '') => ok('GET', this.path + part);
  step = (key) => this.show(`/tasks/${key}`);
  types = async () => (await this.show('/events')).events.map(({ type }) => type);
  post = (key, result, options) => call('POST', `${this.path}/tasks/${key}/result`, result, options);
}
