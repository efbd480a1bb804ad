// Any agent that speaks the Agent Client Protocol. Nothing can be set at its launch, so `level.ts` holds its level.
import type { Adapter, Confinement, TwoWay } from '../adapter.ts';
import type { Dialect } from './dialect.ts';
import { AcpReader } from './reader.ts';
import { sandboxNeeds } from './sandbox-needs.ts';

const noRules: Confinement<never> = {
  levels: { read: [], edit: [], full: [] },
  allowCommand: () => [],
  anyCommand: [],
  denyWriting: () => [],
  denyReading: () => [],
  apply: () => ({ args: [] }),
  hasSandbox: false,
};

/** Other lines of an unknown agent's log may be about anything, and are no reason to stop it. */
const unknownAgent: Dialect = {
  stderrLine: (line, turn) => /\bretrying\b/i.test(line) && turn.retrying({ text: line }),
};

const invocation: Adapter['invocation'] = (confined, { request }) => ({
  ...confined,
  args: request.added?.command.slice(1) ?? [],
});

export const speaking = (dialect: Dialect): TwoWay => ({
  use: 'always',
  invocation,
  reader: (turn, wire, context) => new AcpReader(turn, wire, context, dialect),
});

export const acp: Adapter = {
  confinement: noRules,
  settingsFolder: '',
  projectServers: undefined,
  sandboxNeeds,
  variables: { prefixes: [], meteredKeys: [], ownKeys: [], withheld: /^$/, locations: [] },
  login: {
    advice:
      "Log it in on the runner's machine. If it takes a key such as ANTHROPIC_API_KEY, add it again with --key NAME",
    variables: /^$/,
    file: () => undefined,
  },
  // Anthropic's whole message for a model that it lacks.
  wording: { last: [{ kind: 'model', form: /^(?:Internal error: )?model: \S+$/m }] },
  // The reader decides that, by the protocol.
  unknownSession: /(?!)/,
  // It is not known. A prompt that is sent twice does less harm than one that is lost.
  forgetsUnansweredPrompt: true,
  sessionHolds: undefined,
  inactivitySeconds: 600,
  reportsCost: true,
  runningTotals: ['costUsd'],
  invocation,
  reader: () => ({ event() {} }),
  interactive: () => undefined,
  twoWay: speaking(unknownAgent),
};
