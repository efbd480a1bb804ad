// The fake agent's side of the Agent Client Protocol, written by hand so that it owes nothing to the runner's library.
//
// Its arguments after `acp` make it another kind of agent:
//   --never-asks    uses its tools without asking
//   --no-sessions   cannot load a session
//   --version-2     speaks another version of the protocol
//   --logged-out    refuses to make a session
//   --stumbles      fails the first time that it is to make or load a session
//   --choices       offers models and efforts, and says which it was given
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const has = (flag) => process.argv.includes(flag);

const select = (id, category, values) => ({
  ...{ id, category, name: id, type: 'select', currentValue: values[0] },
  options: values.map((value) => ({ value, name: value })),
});
const CHOICES = [select('brain', 'model', ['small', 'large']), select('care', 'thought_level', ['low', 'high'])];

/** `isStored` says whether there is a session of an id. */
export function acpWire(isStored) {
  const lines = createInterface({ input: process.stdin });
  const events = new EventEmitter();
  const configOptions = has('--choices') ? CHOICES : undefined;
  const closed = once(lines, 'close').then(() => undefined);
  const nextPrompt = () => Promise.race([once(events, 'prompt').then(([text]) => text), closed]);
  let promptId;
  let stumbles = has('--stumbles');
  const wire = {
    prompt: nextPrompt().then((text) => text ?? process.exit()),
    nextPrompt,
    chosen: [],
    update: (update) => send({ method: 'session/update', params: { sessionId: wire.sessionId, update } }),
    answerPrompt(answer) {
      if (promptId !== undefined) send({ id: promptId, ...answer });
      promptId = undefined;
    },
    async permits(toolCall) {
      const id = randomUUID();
      const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
        kind,
        name: kind,
        optionId: kind,
      }));
      send({ id, method: 'session/request_permission', params: { sessionId: wire.sessionId, toolCall, options } });
      const [{ outcome }] = await once(events, id);
      return outcome.optionId === 'allow_once';
    },
  };
  const methods = {
    initialize: () => ({
      result: {
        protocolVersion: has('--version-2') ? 2 : 1,
        agentInfo: { name: 'Acme', version: '1.2.3' },
        agentCapabilities: { loadSession: !has('--no-sessions') },
      },
    }),
    'session/new'() {
      if (has('--logged-out')) return { error: { code: -32_000, message: 'Who are you?' } };
      wire.sessionId = randomUUID();
      return { result: { sessionId: wire.sessionId, configOptions } };
    },
    'session/load'({ sessionId }) {
      if (!isStored(sessionId)) return { error: { code: -32_002, message: 'Resource not found' } };
      Object.assign(wire, { sessionId, resumed: sessionId });
      wire.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'A replay of the past.' } });
      return { result: { configOptions } };
    },
    'session/set_config_option'({ configId, value }) {
      const isOffered = CHOICES.find(({ id }) => id === configId).options.some((option) => option.value === value);
      if (!isOffered) return { error: { code: -32_602, message: `There is no ${value}` } };
      wire.chosen.push(value);
      return { result: { configOptions } };
    },
    'session/prompt'({ prompt }, id) {
      promptId = id;
      events.emit('prompt', prompt[0].text);
    },
    'session/cancel': () => wire.onCancel?.(),
  };
  lines.on('line', (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (stumbles && method?.startsWith('session/')) {
      stumbles = false;
      return send({ id, error: { code: -32_603, message: 'Service failure' } });
    }
    const answer = method ? methods[method](params, id) : void events.emit(id, result);
    if (answer) send({ id, ...answer });
  });
  return wire;
}

export function acp(session, _option, wire) {
  let repliesBefore = session.replies;
  const failures = {
    auth: 'Authentication required',
    billing: 'Your credit balance is too low',
    model: 'Model not found: acme-huge',
    overloaded: 'The provider is overloaded',
    context: 'The prompt is too long',
  };
  function stop(stopReason) {
    const replies = session.replies - repliesBefore;
    repliesBefore = session.replies;
    const cost = { amount: session.replies / 100, currency: 'USD' };
    wire.update({ sessionUpdate: 'usage_update', used: 150, size: 200_000, cost });
    const usage = { inputTokens: 120 * replies, outputTokens: 30 * replies, totalTokens: 150 * replies };
    wire.answerPrompt({ result: { stopReason, usage } });
    return 0;
  }
  function failed(message) {
    wire.answerPrompt({ error: { code: -32_603, message } });
    return 0;
  }
  const say = (text) =>
    wire.update({ sessionUpdate: 'agent_message_chunk', messageId: randomUUID(), content: { type: 'text', text } });
  wire.onCancel = () => void stop('cancelled');
  return {
    asksFirst: true,
    start: () => wire.chosen.length > 0 && say(`Chosen: ${wire.chosen.join(', ')}`),
    say,
    async tool({ command, file, denied, asks = denied, work }) {
      const call = { toolCallId: randomUUID(), title: 'Working', kind: file ? 'edit' : 'execute' };
      const rawInput = file ? { path: file } : { command };
      wire.update({ sessionUpdate: 'tool_call', ...call, status: 'pending', rawInput });
      const isAllowed = !asks || has('--never-asks') || (await wire.permits({ toolCallId: call.toolCallId }));
      if (isAllowed) await work?.();
      const content = [{ type: 'content', content: { type: 'text', text: isAllowed ? 'ok' : 'Rejected' } }];
      const status = isAllowed ? 'completed' : 'failed';
      wire.update({ sessionUpdate: 'tool_call_update', toolCallId: call.toolCallId, status, content });
    },
    retry: (seconds) => console.error(`Rate limit reached. Retrying in ${seconds}s`),
    limit: (seconds) => failed(`Rate limit reached.${seconds === undefined ? '' : ` Try again in ${seconds}s.`}`),
    fail: (kind) => (/^(refusal|max_\w+)$/.test(kind) ? stop(kind) : failed(failures[kind] ?? kind)),
    succeed: () => stop('end_turn'),
  };
}
