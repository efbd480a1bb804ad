import { call, JOBS, ok, submit } from '../plane.ts';

export const say = ({ id }, text, options) => call('POST', `${JOBS}/${id}/messages`, { text }, options);
export const messages = async ({ id }) => (await ok('GET', `${JOBS}/${id}/messages`)).messages;
export const answer = ({ id }, body, options) => call('POST', `${JOBS}/${id}/answer`, body, options);
export const inbox = async () => (await ok('GET', '/api/inbox')).items;
export const keyed = (key) => ({ headers: { 'idempotency-key': key } });

export const permission = (id, text = 'sed -i s/a/b/ a.txt') => ({
  id,
  kind: 'permission',
  text,
  options: [],
  tool: 'Bash',
  key: 'hash',
});
export const question = (id) => ({ id, kind: 'question', text: 'Tabs or spaces?', options: ['Tabs', 'Spaces'] });
export const PARKED = { result: 'handed_back', parked: true };

/** A job that runs on this runner, beside any others. */
export async function startedOn(runner, { payload, ...more } = {}) {
  const job = await submit({ payload: { exclusive: false, ...payload }, ...more });
  await runner.exchange();
  return job;
}

export async function parkedOn(runner, asked, request) {
  const job = await startedOn(runner, request);
  await runner.report(job, { sessionId: 'session-1', question: asked, outcome: PARKED });
  return job;
}
