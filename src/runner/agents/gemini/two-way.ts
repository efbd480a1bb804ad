// Gemini over the Agent Client Protocol, the only mode in which it can ask. Several of its guards differ there.
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { readOwnersText } from '../../files.ts';
import { textOf } from '../acp/calls.ts';
import type { Dialect } from '../acp/dialect.ts';
import { AcpReader } from '../acp/reader.ts';
import type { TwoWay } from '../adapter.ts';
import type { Environment } from '../turn.ts';
import { askingConfinement, SHELL_TOOL } from './confinement.ts';
import { noticePolicyFault } from './reader.ts';

const LOGINS_BY_VARIABLE = [
  ['GOOGLE_GENAI_USE_GCA', /^true$/, 'oauth-personal'],
  ['GOOGLE_GENAI_USE_VERTEXAI', /^true$/, 'vertex-ai'],
  ['GOOGLE_GEMINI_BASE_URL', /./, 'gateway'],
  ['GEMINI_API_KEY', /./, 'gemini-api-key'],
  ['GEMINI_CLI_USE_COMPUTE_ADC', /^true$/, 'compute-default-credentials'],
] as const;

/** To load a session it wants a kind of login in its settings, where otherwise a variable is enough. */
function loginVariable(environment: Environment): Record<string, string> {
  const home = environment.GEMINI_CLI_HOME || environment.HOME || homedir();
  const settings = stripJsonComments(readOwnersText(join(home, '.gemini/settings.json')) ?? '');
  const [, , login] = LOGINS_BY_VARIABLE.find(([name, form]) => form.test(environment[name] ?? '')) ?? [];
  return login && !/"selectedType"\s*:\s*"[^"]/.test(settings) ? { GEMINI_CLI_AUTH_OVERRIDE: login } : {};
}

const dialect: Dialect = {
  isSetUpByFlags: true,
  stopsAtFullContext: true,
  countsReplies: true,
  refusedByRule: /denied by policy/,
  // The tool's name is only in the call's id, and a command's folder only in the words about it.
  refine(request, facts) {
    const [name = ''] = facts.toolCallId.split('__');
    // Its other tools that need no permission keep notes, such as a list of things to do.
    const isNote = request.call.effect === 'other' && facts.status !== 'pending';
    const effect = name.startsWith('mcp_') ? 'other' : isNote ? 'read' : request.call.effect;
    const call = { ...request.call, name, effect };
    const [, folder] = (name === SHELL_TOOL && /^\[in (.*?)\](?: |$)/s.exec(textOf(facts))) || [];
    return { ...request, call, paths: folder ? [folder] : request.paths };
  },
  isNotice(thought, turn) {
    const [, seconds] = /^\[Retry \d+\/\d+\] .* Retrying in (\d+)s\.\.\.$/s.exec(thought) ?? [];
    if (seconds) turn.retrying({ text: thought }, Number(seconds) * 1000);
    return seconds !== undefined;
  },
  stderrLine: noticePolicyFault,
};

export const twoWayOf = (launch: TwoWay['invocation']): TwoWay => ({
  use: 'to_ask',
  probe: { since: '0.72.0', help: ['--help'], mentions: '--acp' },
  confinement: askingConfinement,
  // `session/new` reads the settings again, by when `--skip-trust` has made the project's count, with its hooks and
  // servers. `session/load` does not, so a new session is made by a flag and then loaded.
  invocation(confined, context) {
    const { resumeSessionId, environment } = context.request;
    const args = ['--acp', ...confined.args, ...(resumeSessionId ? [] : ['--session-id', randomUUID()])];
    const invocation = launch({ args, variables: { ...confined.variables, ...loginVariable(environment) } }, context);
    if ('result' in invocation || !resumeSessionId) return invocation;
    // With `--resume` it would begin an empty record of the session, and load that.
    return { ...invocation, args: invocation.args.toSpliced(invocation.args.indexOf('--resume'), 2) };
  },
  reader(turn, wire, context, { args }) {
    const launchedSession = args.find((_, place) => args[place - 1] === '--session-id');
    return new AcpReader(turn, wire, context, { ...dialect, launchedSession });
  },
});
