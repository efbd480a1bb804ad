// How each CLI words what the fake agent does, traps included. The functions that end a turn return its exit code.
// Every turn that gets a reply uses 120 input tokens and 30 output tokens, which cost Claude $0.01.
import { randomUUID } from 'node:crypto';
import { acp } from './acp-dialect.mjs';

const print = (event) => console.log(JSON.stringify(event));

function claude(session, option) {
  let repliesBefore = session.replies;
  const denials = [];
  const emit = (event) => print({ ...event, session_id: session.id });
  // As with the real one, a message's count of output is not yet complete.
  const reply = { id: randomUUID(), usage: { input_tokens: 120, output_tokens: 1 } };
  const assistant = (block, model = 'fake', more = {}) =>
    emit({ type: 'assistant', message: { ...reply, model, content: [block] }, ...more });
  const limitEvent = (status, seconds, windows = () => ({})) => {
    const resetsAt = Math.ceil(Date.now() / 1000 + seconds);
    emit({
      type: 'rate_limit_event',
      rate_limit_info: { status, resetsAt, rateLimitType: 'five_hour', unifiedWindows: windows(resetsAt) },
    });
  };
  function result(isError, text, subtype = 'success') {
    const replies = session.replies - repliesBefore;
    const usage = { input_tokens: 120 * replies, output_tokens: 30 * replies };
    const totals = { total_cost_usd: session.replies / 100, usage, permission_denials: denials };
    emit({ ...totals, is_error: isError, subtype, result: text, type: 'result' });
    return isError ? 1 : 0;
  }
  function apiError(error, text) {
    assistant({ type: 'text', text }, '<synthetic>', { error });
    return result(true, text);
  }
  const failures = {
    auth: ['authentication_failed', 'Not logged in · Please run /login'],
    billing: ['billing_error', 'Credit balance is too low'],
    model: ['model_not_found', `There's an issue with the selected model (${option('--model')}).`],
    overloaded: ['server_error', 'API Error: 529 Overloaded'],
    context: ['invalid_request', 'Prompt is too long'],
  };
  return {
    readOnly: !['acceptEdits', 'bypassPermissions'].includes(option('--permission-mode')),
    start() {
      emit({ type: 'system', subtype: 'init' });
      limitEvent('allowed_warning', 3600);
      process.once('SIGINT', () => {
        result(true, '', 'error_during_execution');
        if (process.listenerCount('SIGTERM') === 0) process.exit(0);
      });
    },
    quota: (utilization) =>
      limitEvent('allowed', 3600, (resetsAt) => ({
        five_hour: { utilization: utilization / 2, resetsAt },
        seven_day: { utilization, resetsAt: resetsAt + 86_400 },
      })),
    say: (text) => assistant({ type: 'text', text }),
    async tool({ command, file, denied, work }) {
      const [id, name, input] = [randomUUID(), file ? 'Write' : 'Bash', file ? { file_path: file } : { command }];
      assistant({ type: 'tool_use', id, name, input });
      const { refusal } = (await work?.(id)) ?? {};
      if (denied) {
        denials.push({ tool_name: name, tool_use_id: id, tool_input: input });
        emit({ type: 'system', subtype: 'permission_denied', tool_name: name, tool_use_id: id });
      }
      const content = denied ? "Claude requested permissions, but you haven't granted it yet." : (refusal ?? 'ok');
      emit({
        type: 'user',
        message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error: denied || Boolean(refusal) }] },
      });
    },
    async background(work) {
      emit({ type: 'system', subtype: 'background_tasks_changed', tasks: [{ description: 'npm test' }] });
      result(false, '');
      repliesBefore = session.replies;
      await work();
      emit({ type: 'system', subtype: 'background_tasks_changed', tasks: [] });
      emit({ type: 'system', subtype: 'init' });
    },
    retry: (seconds) =>
      emit({
        type: 'system',
        subtype: 'api_retry',
        retry_delay_ms: seconds * 1000,
        error_status: 429,
        error: 'rate_limit',
      }),
    limit(seconds) {
      if (seconds === undefined) return apiError('rate_limit', 'API Error: Rate limit reached');
      limitEvent('rejected', seconds);
      return apiError('rate_limit', "You've hit your 5-hour limit");
    },
    fail: (kind) => apiError(...(failures[kind] ?? ['unknown', kind])),
    succeed: () => result(false, ''),
    unknownSession(id) {
      const errors = [`No conversation found with session ID: ${id}`];
      emit({ type: 'result', subtype: 'error_during_execution', is_error: true, errors });
      console.error(errors[0]);
      return 1;
    },
  };
}

function gemini(session, option) {
  const repliesBefore = session.replies;
  let afterText = false;
  function result(code, message) {
    const replies = session.replies - repliesBefore;
    const outcome = code
      ? { status: 'error', error: { type: 'Error', message: `[API Error: ${message}]` } }
      : { status: 'success' };
    print({
      type: 'result',
      ...outcome,
      stats: { input_tokens: 120 * replies, output_tokens: 30 * replies, cached: 0 },
    });
    if (code)
      console.error(`Error when talking to Gemini API: ${message}\n    at async retryWithBackoff (retry.js:429:20)`);
    return code;
  }
  const failures = {
    auth: [144, 'API key not valid. Please pass a valid API key.'],
    billing: [147, 'This API method requires billing to be enabled.'],
    model: [1, `models/${option('-m')} is not found for API version v1beta`],
    overloaded: [247, 'The model is overloaded. Please try again later.'],
    context: [144, 'The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).'],
  };
  return {
    readOnly: !['auto_edit', 'yolo'].includes(option('--approval-mode')),
    start(prompt) {
      console.error('Ripgrep is not available. Falling back to GrepTool.');
      print({ type: 'init', session_id: session.id });
      print({ type: 'message', role: 'user', content: prompt });
    },
    say(text) {
      // Gemini has only deltas, so the model's own blank line is all that parts two messages.
      const characters = [...(afterText ? `\n\n${text}` : text)];
      for (const half of [characters.splice(0, characters.length >> 1), characters]) {
        print({ type: 'message', role: 'assistant', content: half.join(''), delta: true });
      }
      afterText = true;
    },
    async tool({ command, file, denied, work }) {
      const [id, name] = [randomUUID(), file ? 'write_file' : 'run_shell_command'];
      const error = { type: 'tool_not_registered', message: `Tool "${name}" not found.` };
      print({ type: 'tool_use', tool_id: id, tool_name: name, parameters: file ? { file_path: file } : { command } });
      await work?.();
      print({
        type: 'tool_result',
        tool_id: id,
        ...(denied ? { status: 'error', error } : { status: 'success', output: 'ok' }),
      });
      afterText = false;
    },
    retry(seconds) {
      process.once('SIGTERM', () => {
        print({ type: 'result', status: 'error', error: { message: 'Operation cancelled.' } });
        process.exit(143);
      });
      console.error(`Attempt 1 failed with status 429. Retrying after ${seconds * 1000}ms...`);
    },
    limit: (seconds) =>
      result(173, `Rate limit reached.${seconds === undefined ? '' : `\nSuggested retry after ${seconds}s.`}`),
    fail: (kind) => result(...(failures[kind] ?? [1, kind])),
    succeed: () => result(0),
    unknownSession() {
      console.error('Error resuming session: No previous sessions found for this project.');
      return 42;
    },
  };
}

function codex(session, option) {
  const item = (stage, fields) => print({ type: `item.${stage}`, item: fields });
  function failed(message) {
    print({ type: 'error', message });
    print({ type: 'turn.failed', error: { message } });
    return 1;
  }
  const failures = {
    auth: 'unexpected status 401 Unauthorized: Incorrect API key provided.',
    billing: 'Quota exceeded. Check your plan and billing details.',
    model: `The model \`${option('-m')}\` does not exist or you do not have access to it.`,
    overloaded: 'Selected model is at capacity. Please try a different model.',
    context: "Codex ran out of room in the model's context window.",
  };
  return {
    readOnly: (option('-s') ?? option('-c')).includes('read-only'),
    start() {
      print({ type: 'thread.started', thread_id: session.id });
      print({ type: 'turn.started' });
    },
    say: (text) => item('completed', { id: randomUUID(), type: 'agent_message', text }),
    async tool({ file, command = `tee ${file}`, denied, work }) {
      const call = { id: randomUUID(), type: 'command_execution', command: `/bin/bash -lc ${JSON.stringify(command)}` };
      item('started', { ...call, status: 'in_progress' });
      await work?.();
      item('completed', {
        ...call,
        status: denied ? 'failed' : 'completed',
        aggregated_output: denied ? 'Read-only file system' : 'ok',
      });
    },
    retry: (seconds) =>
      print({ type: 'error', message: `Reconnecting... 1/5 (Rate limit reached. Please try again in ${seconds}s.)` }),
    limit(seconds) {
      if (seconds === undefined) return failed('exceeded retry limit, last status: 429 Too Many Requests');
      const reset = new Date(Date.now() + seconds * 1000);
      const day =
        reset.toDateString() === new Date().toDateString()
          ? ''
          : `${reset.toLocaleDateString('en-US', { dateStyle: 'medium' })} `;
      return failed(
        `You’ve hit your usage limit. Try again at ${day}${reset.toLocaleTimeString('en-US', { timeStyle: 'short' })}.`,
      );
    },
    fail: (kind) => failed(failures[kind] ?? kind),
    succeed() {
      const usage = {
        input_tokens: 120 * session.replies,
        cached_input_tokens: 0,
        output_tokens: 30 * session.replies,
      };
      print({ type: 'turn.completed', usage });
      return 0;
    },
    unknownSession(id) {
      console.error(`Error: thread/resume failed: no rollout found for thread id ${id}`);
      return 1;
    },
  };
}

/** `tellingArgument` is one that only this CLI is launched with. */
export const dialects = {
  claude: { speak: claude, tellingArgument: '-p' },
  gemini: { speak: gemini, tellingArgument: '--skip-trust' },
  codex: { speak: codex, tellingArgument: 'exec' },
  acp: { speak: acp, tellingArgument: 'acp' },
};
