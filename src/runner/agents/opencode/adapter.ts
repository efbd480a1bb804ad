// OpenCode is an added agent like any other, of which more is known.
import { basename } from 'node:path';
import type { AddedAgent } from '../../owner/added-agents.ts';
import { acp, speaking } from '../acp/adapter.ts';
import type { Dialect } from '../acp/dialect.ts';
import type { Adapter } from '../adapter.ts';
import { confinement } from './confinement.ts';
import { refusePlugins } from './project-plugins.ts';
import { sandboxNeeds } from './sandbox-needs.ts';

/** By its own word, or by its command. */
export const isOpenCode = ({ product, command }: AddedAgent): boolean =>
  product === 'OpenCode' || command.some((word) => /^opencode(-ai)?(@.*|\.exe)?$/.test(basename(word)));

/** A `small` request is for the session's title, which it does without. */
const PROVIDER_ERROR = /message="stream error" .* small=false .* error\.error="(?:\w+: )?(.*)"/;

const dialect: Dialect = {
  asksEarly: true,
  reportsWrites: true,
  countsLastReplyOnly: true,
  refusedByRule: /^The user has specified a rule which prevents/,
  stderrLine(line, turn) {
    const [, text] = PROVIDER_ERROR.exec(line) ?? [];
    if (text) turn.retrying({ text });
  },
};

export const opencode: Adapter = {
  ...acp,
  confinement,
  sandboxNeeds,
  variables: { ...acp.variables, prefixes: ['OPENCODE_'] },
  login: {
    ...acp.login,
    advice: "Run `opencode auth login` on the runner's machine, or add it again with --key NAME for its provider's key",
  },
  forgetsUnansweredPrompt: false,
  interactive({ added, resumeSessionId, model }) {
    const args = added?.command.slice(1) ?? [];
    // A wrapper that adds the word itself would only speak the protocol.
    if (!args.includes('acp')) return undefined;
    return [
      ...args.slice(0, args.indexOf('acp')),
      ...(model ? ['--model', model] : []),
      ...(resumeSessionId ? ['--session', resumeSessionId] : []),
    ];
  },
  twoWay: {
    ...speaking(dialect),
    invocation: (confined, context) => refusePlugins(context.request) ?? acp.invocation(confined, context),
  },
};
