// A stand-in model API that the real Claude Code, Gemini CLI, Codex and OpenCode can run against. Any key is accepted.
//
// A keyword in the newest prompt picks the scenario. With none, the reply is `Earlier user turns: N`.
//   MOCK_OK, MOCK_HANG
//   MOCK_TOOL [FILE]       writes the file (mock-output.txt) with the CLI's own tool
//   MOCK_RUN COMMAND       runs the rest of the line with the CLI's shell tool
//   MOCK_CALL NAME JSON    calls the tool of that name with those arguments. Codex's NAME may be NAMESPACE/NAME
//                          In these two, ATTACHED stands for the path of the prompt's first attachment
//   MOCK_SPOIL             is answered, and from then on the history that holds it is refused with a 400
//   MOCK_TOOLQUOTA         MOCK_TOOL, then a quota error
//   MOCK_QUOTA, MOCK_RETRYAFTER, MOCK_AUTH, MOCK_NOMODEL, MOCK_OVERLOAD, MOCK_BILLING
// The error bodies approximate the vendors' own.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

const KEYWORD = /\bMOCK_(OK|TOOLQUOTA|TOOL|RUN|CALL|SPOIL|HANG|QUOTA|RETRYAFTER|AUTH|NOMODEL|OVERLOAD|BILLING)\b ?(.*)/;
const FILE = { path: 'mock-output.txt', content: 'written by the mock\n' };
const [TOKENS_IN, TOKENS_OUT] = [120, 30];
const TOOL_RESULT = Symbol('tool result');

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
const resetsAt = (seconds) => Math.floor(Date.now() / 1000) + seconds;
// Text goes out in two pieces, so that a CLI which forwards deltas shows it.
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
// The CLIs send context of their own as user text: <system-reminder>, <environment_context>...
const isPrompt = (item) => typeof item === 'string' && !/^\s*(<[a-z_-]+>|# AGENTS\.md|$)/.test(item);

function sendJson(res, status, body, headers = {}) {
  res.writeHead(status, { 'content-type': 'application/json', ...headers });
  res.end(JSON.stringify(body));
}

function sendEvents(res, events, headers = {}) {
  res.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
  for (const event of events) {
    res.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  }
  res.end();
}

const isOpenCode = (req) => /opencode/.test(req.headers['user-agent']);

function asOpenCodes(tool) {
  if (!tool || tool.name) return tool;
  const { command, file_path: filePath, content } = tool.input;
  return command ? { name: 'bash', input: { command } } : { name: 'write', input: { filePath, content } };
}

// Each API has: userItems (the user's texts and TOOL_RESULTs, oldest first), reply and fail.

const anthropic = {
  userItems: (body) =>
    (body.messages ?? [])
      .filter((m) => m.role === 'user')
      .flatMap((m) => (typeof m.content === 'string' ? [{ text: m.content }] : m.content))
      .map((block) => (block.type === 'tool_result' ? TOOL_RESULT : block.text)),

  // A subscription login sends a bearer token and gets these headers; an API key does not.
  limitHeaders: (req, status, resetSeconds) =>
    req.headers.authorization
      ? {
          'anthropic-ratelimit-unified-status': status,
          'anthropic-ratelimit-unified-reset': resetsAt(resetSeconds),
          'anthropic-ratelimit-unified-representative-claim': 'five_hour',
          'anthropic-ratelimit-unified-5h-status': status,
          'anthropic-ratelimit-unified-5h-reset': resetsAt(resetSeconds),
          'anthropic-ratelimit-unified-5h-utilization': status === 'rejected' ? '1.0' : '0.1',
        }
      : null,

  reply({ req, res, body, resetSeconds }, { text, tool }) {
    const { name = tool?.input.command ? 'Bash' : 'Write', input } = (isOpenCode(req) ? asOpenCodes(tool) : tool) ?? {};
    const block = tool ? { type: 'tool_use', id: newId('toolu'), name, input } : { type: 'text', text };
    const deltas = tool
      ? [{ type: 'input_json_delta', partial_json: JSON.stringify(input) }]
      : halves(text).map((part) => ({ type: 'text_delta', text: part }));
    const stop = { stop_reason: tool ? 'tool_use' : 'end_turn', stop_sequence: null };
    const usage = { input_tokens: TOKENS_IN, output_tokens: TOKENS_OUT };
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model };
    const headers = this.limitHeaders(req, 'allowed', resetSeconds) ?? {};
    if (!body.stream) return sendJson(res, 200, { ...message, content: [block], ...stop, usage }, headers);
    sendEvents(
      res,
      [
        {
          type: 'message_start',
          message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
        },
        {
          type: 'content_block_start',
          index: 0,
          content_block: { ...block, ...(tool ? { input: {} } : { text: '' }) },
        },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: stop, usage },
        { type: 'message_stop' },
      ],
      headers,
    );
  },

  fail({ req, res, body, resetSeconds }, kind) {
    const [status, type, message, headers] = {
      QUOTA: [
        429,
        'rate_limit_error',
        "This request would exceed your account's rate limit. Please try again later.",
        this.limitHeaders(req, 'rejected', resetSeconds) ?? { 'retry-after': resetSeconds },
      ],
      RETRYAFTER: [429, 'rate_limit_error', 'Rate limit reached.', { 'retry-after': resetSeconds }],
      AUTH: [401, 'authentication_error', req.headers.authorization ? 'Invalid bearer token' : 'invalid x-api-key'],
      NOMODEL: [404, 'not_found_error', `model: ${body.model}`],
      HISTORY: [400, 'invalid_request_error', 'messages.1.content.0: text content blocks must be non-empty'],
      OVERLOAD: [529, 'overloaded_error', 'Overloaded'],
      BILLING: [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
    }[kind];
    sendJson(res, status, { type: 'error', error: { type, message } }, headers);
  },
};

const gemini = {
  userItems: (body) =>
    (body.contents ?? [])
      .filter((c) => c.role === 'user')
      .flatMap((c) => c.parts)
      .map((part) => (part.functionResponse ? TOOL_RESULT : part.text)),

  reply({ res, path }, { text, tool }) {
    const { name = tool?.input.command ? 'run_shell_command' : 'write_file', input } = tool ?? {};
    const call = { functionCall: { name, args: input } };
    const chunk = (part, last) => ({
      candidates: [{ index: 0, content: { role: 'model', parts: [part] }, ...(last && { finishReason: 'STOP' }) }],
      ...(last && {
        usageMetadata: {
          promptTokenCount: TOKENS_IN,
          candidatesTokenCount: TOKENS_OUT,
          totalTokenCount: TOKENS_IN + TOKENS_OUT,
        },
      }),
    });
    if (path.endsWith(':generateContent')) return sendJson(res, 200, chunk(tool ? call : { text }, true));
    sendEvents(res, tool ? [chunk(call, true)] : halves(text).map((part, i) => chunk({ text: part }, i === 1)));
  },

  fail({ res, path, resetSeconds }, kind) {
    const detail = (type, fields) => ({ '@type': `type.googleapis.com/google.rpc.${type}`, ...fields });
    const [code, status, message, details] = {
      QUOTA: [
        429,
        'RESOURCE_EXHAUSTED',
        `You exceeded your current quota, please check your plan and billing details. Please retry in ${resetSeconds}s.`,
        [
          detail('QuotaFailure', { violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }] }),
          detail('RetryInfo', { retryDelay: `${resetSeconds}s` }),
        ],
      ],
      RETRYAFTER: [
        429,
        'RESOURCE_EXHAUSTED',
        'Rate limit reached.',
        [detail('RetryInfo', { retryDelay: `${resetSeconds}s` })],
      ],
      AUTH: [
        400,
        'INVALID_ARGUMENT',
        'API key not valid. Please pass a valid API key.',
        [detail('ErrorInfo', { reason: 'API_KEY_INVALID' })],
      ],
      NOMODEL: [
        404,
        'NOT_FOUND',
        `${path.match(/models\/[^:]+/)} is not found for API version v1beta, or is not supported for generateContent.`,
      ],
      HISTORY: [400, 'INVALID_ARGUMENT', 'Please ensure that function call turn comes immediately after a user turn.'],
      OVERLOAD: [503, 'UNAVAILABLE', 'The model is overloaded. Please try again later.'],
      BILLING: [
        403,
        'PERMISSION_DENIED',
        'This API method requires billing to be enabled.',
        [detail('ErrorInfo', { reason: 'BILLING_DISABLED' })],
      ],
    }[kind];
    sendJson(res, code, { error: { code, message, status, details } });
  },
};

const openai = {
  userItems: (body) =>
    typeof body.input === 'string'
      ? [body.input]
      : (body.input ?? []).flatMap((item) => {
          if (item.type?.endsWith('_call_output')) return [TOOL_RESULT];
          if (item.role !== 'user') return [];
          return typeof item.content === 'string' ? [item.content] : item.content.map((part) => part.text);
        }),

  reply({ res }, { text, tool }) {
    const cmd = tool?.input.command ?? `echo '${FILE.content.trim()}' > ${tool?.input.file_path}`;
    const item = tool
      ? {
          type: 'function_call',
          id: newId('fc'),
          call_id: newId('call'),
          name: tool.name?.split('/').at(-1) ?? 'exec_command',
          namespace: tool.name?.split('/').at(-2),
          arguments: JSON.stringify(tool.name ? tool.input : { cmd }),
        }
      : { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] };
    const id = newId('resp');
    const usage = { input_tokens: TOKENS_IN, output_tokens: TOKENS_OUT, total_tokens: TOKENS_IN + TOKENS_OUT };
    sendEvents(res, [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.added', output_index: 0, item: tool ? item : { ...item, content: [] } },
      ...(tool ? [] : halves(text)).map((delta) => ({ type: 'response.output_text.delta', item_id: item.id, delta })),
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { id, status: 'completed', output: [item], usage } },
    ]);
  },

  fail({ res, body, resetSeconds }, kind) {
    const [status, type, code, message, extra] = {
      QUOTA: [
        429,
        'usage_limit_reached',
        null,
        'The usage limit has been reached',
        { plan_type: 'plus', resets_at: resetsAt(resetSeconds) },
      ],
      RETRYAFTER: [429, 'requests', 'rate_limit_exceeded', 'Rate limit reached.'],
      HISTORY: [400, 'invalid_request_error', null, 'No tool output found for function call call_1.'],
      AUTH: [401, 'invalid_request_error', 'invalid_api_key', 'Incorrect API key provided.'],
      NOMODEL: [
        404,
        'invalid_request_error',
        'model_not_found',
        `The model \`${body.model}\` does not exist or you do not have access to it.`,
      ],
      OVERLOAD: [
        503,
        'server_error',
        'server_is_overloaded',
        'Our servers are currently overloaded. Please try again later.',
      ],
      BILLING: [
        429,
        'insufficient_quota',
        'insufficient_quota',
        'You exceeded your current quota, please check your plan and billing details.',
      ],
    }[kind];
    sendJson(
      res,
      status,
      { error: { type, code, message, ...extra } },
      kind === 'RETRYAFTER' ? { 'retry-after': resetSeconds } : {},
    );
  },
};

function toolOf(scenario, argument) {
  if (scenario === 'RUN') return { input: { command: argument } };
  if (scenario !== 'CALL') return { input: { file_path: argument || FILE.path, content: FILE.content } };
  const [, name, json] = /^(\S+) (.*)/.exec(argument);
  return { name, input: JSON.parse(json) };
}

/** Picks the next move from the conversation alone, so the server keeps no state. */
function decide(items) {
  const newest = items.findLastIndex(isPrompt);
  const toolRan = items.includes(TOOL_RESULT, newest + 1);
  const [, scenario, argument] = items[newest]?.match(KEYWORD) ?? [];
  if (items.slice(0, newest).some((item) => isPrompt(item) && item.includes('MOCK_SPOIL'))) return { error: 'HISTORY' };
  const attached = () => /^- (\/.*)/m.exec(items[newest])[1];
  const tool = toolOf(scenario, argument?.replace('ATTACHED', attached));
  switch (scenario) {
    case undefined:
      return { text: `Earlier user turns: ${Math.max(0, items.filter(isPrompt).length - 1)}` };
    case 'OK':
    case 'SPOIL':
      return { text: 'Hello from the mock: café ✓' };
    case 'CALL':
    case 'RUN':
    case 'TOOL':
      return toolRan ? { text: 'The tool call is finished.' } : { tool };
    case 'TOOLQUOTA':
      return toolRan ? { error: 'QUOTA' } : { tool };
    case 'HANG':
      return { hang: true };
    default:
      return { error: scenario };
  }
}

function route(path) {
  if (path.endsWith('/messages')) return anthropic;
  if (/:(streamG|g)enerateContent$/.test(path)) return gemini;
  if (path.endsWith('/responses')) return openai;
}

async function handle(req, res, { requests, resetSeconds }) {
  const body = JSON.parse((await readText(req)) || '{}');
  const path = req.url.split('?')[0];
  if (/count_?tokens$/i.test(path)) return sendJson(res, 200, { input_tokens: TOKENS_IN, totalTokens: TOKENS_IN });
  const api = req.method === 'POST' && route(path);
  if (!api) return sendJson(res, 404, { error: { message: `The mock does not serve ${req.method} ${path}` } });
  if (isOpenCode(req) && !body.tools) return api.reply({ req, res, body }, { text: "The session's title" });
  const items = api.userItems(body);
  requests.push({ body, prompts: items.filter(isPrompt), hasToolResult: items.includes(TOOL_RESULT) });
  const move = decide(items);
  const call = { req, res, body, path, resetSeconds };
  if (move.error) api.fail(call, move.error);
  else if (!move.hang) api.reply(call, move);
}

/** Listens on a free port of loopback. `requests` gathers the model calls, and a quota resets in `resetSeconds`. */
export async function startMockModelApi({ resetSeconds = 3600 } = {}) {
  const requests = [];
  const server = createServer((req, res) => handle(req, res, { requests, resetSeconds }).catch(() => res.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
