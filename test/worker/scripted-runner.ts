// A runner that says what the test tells it to, over the real exchange.
import { EXCHANGE_PATH, SOCKET_PATH } from '../../src/protocol/exchange.ts';
import { call, ok, openSocket } from './plane.ts';

export const text = (seq, content = `line ${seq}\n`) => ({ seq, type: 'text', text: content });

export class ScriptedRunner {
  /** Assignments by job id, until they are closed. */
  held = new Map();
  pushes = [];
  #id = 0;
  #answered;

  constructor(name = 'laptop', profile = {}, { token, spoolId = `spool-of-${name}` } = {}) {
    Object.assign(this, { name, token, spoolId });
    this.profile = { slots: 2, backends: ['claude', 'gemini', 'codex', 'shell'], permissions: 'edit', ...profile };
  }

  /** A runner that has made its first exchange. */
  static async started(...settings) {
    const runner = new ScriptedRunner(...settings);
    await runner.exchange();
    return runner;
  }

  message(more = {}) {
    const { name: runner, spoolId, profile } = this;
    const holding = [...this.held.values()].map(({ jobId, lease }) => ({ jobId, lease }));
    return { type: 'exchange', version: 1, id: ++this.#id, runner, spoolId, profile, holding, reports: [], ...more };
  }

  attempt(more) {
    return call('POST', EXCHANGE_PATH, this.message(more), { token: this.token });
  }

  async exchange(more) {
    const reply = await ok('POST', EXCHANGE_PATH, this.message(more), { token: this.token });
    for (const { jobId, lease, closed } of reply.acks) {
      if (closed && this.held.get(jobId)?.lease === lease) this.held.delete(jobId);
    }
    this.#take(reply);
    return reply;
  }

  /** The ids of the jobs that an exchange starts. */
  async poll() {
    return (await this.exchange()).start.map(({ jobId }) => jobId);
  }

  report({ id }, report) {
    return this.exchange({ reports: [{ jobId: id, lease: this.held.get(id)?.lease, ...report }] });
  }

  finish(job, more) {
    return this.report(job, { outcome: { result: 'done' }, ...more });
  }

  failWith(job, errorKind, outcome, more) {
    return this.report(job, {
      outcome: { result: 'failed', errorKind, error: `${errorKind} met`, ...outcome },
      ...more,
    });
  }

  /** Opens a socket and exchanges once on it. */
  async connect(more) {
    const webSocket = await openSocket(`${SOCKET_PATH}?runner=${this.name}`, { token: this.token });
    this.socket = webSocket;
    this.closed = new Promise((resolve) => webSocket.addEventListener('close', resolve));
    webSocket.addEventListener('message', ({ data }) => {
      const message = JSON.parse(data);
      this.#take(message);
      if (message.type === 'push') this.pushes.push(message);
      else if (message.type === 'forecast') this.forecast = message;
      else this.#answered.resolve(message);
    });
    return this.exchangeOnSocket(more);
  }

  exchangeOnSocket(more) {
    this.#answered = Promise.withResolvers();
    this.socket.send(JSON.stringify(this.message(more)));
    return this.#answered.promise;
  }

  live({ id }, chunks) {
    this.socket.send(JSON.stringify({ type: 'live', output: [{ jobId: id, lease: this.held.get(id).lease, chunks }] }));
  }

  #take({ start = [] }) {
    for (const assignment of start) this.held.set(assignment.jobId, assignment);
  }
}
