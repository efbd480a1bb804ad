// All that the runner knows of one agent CLI. No field is optional, so a new CLI has to answer for every guard.
import type { Permissions } from '../../protocol/backends.ts';
import type { Usage } from '../../protocol/job.ts';
import type { Wording } from '../failures/kind.ts';
import type { CliNeeds } from '../sandbox/cli-needs.ts';
import type { AgentTurn } from './agent-turn.ts';
import type { Command, TurnContext } from './launch.ts';
import type { TurnMessage } from './talk.ts';
import type { Environment, TurnEnd, TurnRequest } from './turn.ts';

export interface Adapter {
  confinement: Confinement<unknown>;
  /** Its folder of settings in a project, such as `.claude`. Below `full`, no agent may write there. */
  settingsFolder: string;
  /** Undefined for an agent whose file of them is not known. */
  projectServers: ProjectServers | undefined;
  variables: Variables;
  login: Login;
  sandboxNeeds(request: Pick<TurnRequest, 'backend' | 'added' | 'environment'>): CliNeeds;
  wording: Wording;
  /** How it says that it does not know the session that it was to resume. */
  unknownSession: RegExp;
  /** Whether a prompt that got no reply is missing from the session when that is resumed. */
  forgetsUnansweredPrompt: boolean;
  /** What its own record says that a session's model has been told, as text to search. It may throw. */
  sessionHolds: ((sessionId: string, environment: Environment) => string) | undefined;
  /** How long it may be silent outside a tool call, unless the job says otherwise. */
  inactivitySeconds: number;
  reportsCost: boolean;
  /** The figures that it reports for the whole session, and not for the turn. */
  runningTotals: readonly Exclude<keyof Usage, 'unpriced'>[];
  /** Completes what its confinement gave. Gives the turn's end instead where there is no point in starting. */
  invocation(confined: Invocation, context: TurnContext): Invocation | TurnEnd;
  reader(turn: AgentTurn, request: TurnRequest): Reader;
  /** The arguments that open it to a person, for `bifrost attach`. Undefined if they are not known. */
  interactive(request: Pick<TurnRequest, 'resumeSessionId' | 'model' | 'permissions' | 'added'>): string[] | undefined;
  /** Where this is used, it takes the place of `invocation` and `reader`. */
  twoWay: TwoWay | undefined;
}

/** A mode in which the CLI's stdin stays open, and both sides write lines of JSON. */
export interface TwoWay {
  /** For every job, only for one that can ask, or even for a turn with no `talk`, since the CLI has no other mode. */
  use: 'where_possible' | 'to_ask' | 'always';
  /** How to tell that the installed CLI has it. */
  probe?: Probe;
  /** If the adapter's own does not hold in this mode. */
  confinement?: Confinement<unknown>;
  invocation: Adapter['invocation'];
  /** It sends the prompt itself, and closes the wire after the CLI's last word. */
  reader(turn: AgentTurn, wire: Wire, context: TurnContext, invocation: Invocation): Reader;
}

export interface Probe {
  /** The first version that has the mode, such as `2.1.0`. */
  since: string;
  /** The arguments that print its help, and what that must mention. */
  help: string[];
  mentions: string;
}

/** The CLI's stdin. It can be written to before the CLI has started, and what follows `close` is dropped. */
export interface Wire {
  send(json: unknown): void;
  close(): void;
}

/** A CLI's part of its command. `stdin` is the prompt unless it says otherwise. */
export type Invocation = Pick<Command, 'args' | 'variables' | 'interruptFirst'> & { stdin?: string };

/** Each limit on an agent as rules of the CLI's own. `confine` decides which limits a turn has. */
export interface Confinement<Rule> {
  levels: Record<Permissions, Rule[]>;
  /** Under `edit`, for commands that start like this one. */
  allowCommand(command: string): Rule[];
  /** Under `edit`, in a job's sandbox. */
  anyCommand: Rule[];
  /** `path` is absolute: a file or a folder, which need not exist. */
  denyWriting(path: string, request: TurnRequest): Rule[];
  /** `path` is absolute: a file or a folder that exists. */
  denyReading(path: string, request: TurnRequest): Rule[];
  /** Hands the rules to the CLI. Below `full`, it also keeps the project's own settings from widening them. */
  apply(rules: Rule[], context: TurnContext): Invocation;
  /** Whether `edit` runs any command inside a sandbox, so that `BIFROST_ALLOW` is no cure for a denial. */
  hasSandbox: boolean;
}

/** MCP servers by name, each as its CLI's own file has it. */
export type Servers = Record<string, Record<string, unknown>>;

/** The MCP servers that a project declares for a CLI. */
export interface ProjectServers {
  /** Within the project. */
  file: string;
  /** The part of that file that has them. It throws if the text is malformed. */
  section(text: string): unknown;
  /** Whether the CLI starts them by itself under `full`. */
  loadedUnderFull: boolean;
  /** How its stderr says that one did not start. Otherwise its reader calls `turn.serverFailed`. */
  startFault: { form: RegExp; isFatal: boolean } | undefined;
  /** Starts these whatever the file says by now, and allows their tools. */
  give(servers: Servers, context: TurnContext): Pick<Invocation, 'args' | 'variables'>;
}

/** The environment variables that concern a CLI, by name. */
interface Variables {
  /** Of all that steer it, such as `CLAUDE_`. If an agent changes one in `.env`, that is undone. */
  prefixes: string[];
  /** Keys that move it from a subscription to metered billing without a word. No child gets them unasked. */
  meteredKeys: string[];
  /** Keys that it alone gets. */
  ownKeys: string[];
  /** Those that it sets for its own children, or that switch off a guard. No child gets them unasked. */
  withheld: RegExp;
  /** Those that say where its settings are. `bifrost service` records them. */
  locations: string[];
}

/** For `bifrost doctor`, and for the error of a refused login. */
interface Login {
  /** How to log it in, as a sentence with no full stop. */
  advice: string;
  /** The variables that hold a login, or stand for one. */
  variables: RegExp;
  /** The file that holds a login, if there is one. */
  file(environment: Environment): string | undefined;
}

/** Tells an `AgentTurn` what a CLI's output means. */
export interface Reader {
  /** One line of stdout that is a JSON object with a `type`, or in a two-way mode any JSON object. */
  event(json: unknown): void;
  /**
   * Gives the CLI a message in mid-turn, once the session is known. When the session has it, call `turn.heard`.
   * One that is never heard, as without this method, begins the next turn.
   */
  steer?(message: TurnMessage): void;
  stderrLine?(line: string): void;
  /** The turn is being cut short. The CLI is ended once this resolves, which must be soon, or at once without it. */
  cancel?(): Promise<unknown> | undefined;
  /** The CLI has exited. Resolves once the events that it left have been dealt with. */
  drain?(): Promise<void>;
  /** The CLI has exited, and all of its output has been read. */
  end?(): void;
}
