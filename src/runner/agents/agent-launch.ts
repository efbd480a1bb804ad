// What all the agent CLIs have in common: a prompt on stdin, JSON lines on stdout, and a last word to judge.
import { PassThrough } from 'node:stream';
import { agentTitle } from '../../protocol/backends.ts';
import { check } from '../../protocol/fields.ts';
import { Model, SessionId } from '../../protocol/job-request.ts';
import { cutMiddle } from '../../protocol/text.ts';
import type { Reader, Wire } from './adapter.ts';
import { adapterOf } from './adapters.ts';
import { AgentTurn } from './agent-turn.ts';
import { confine } from './confinement.ts';
import { failed } from './endings.ts';
import { parseObject } from './event-fields.ts';
import { findAgent } from './find.ts';
import { judge } from './judge.ts';
import type { Command, Launch, TurnContext } from './launch.ts';
import { lineSplitter, Tail } from './lines.ts';
import { recall, remember } from './session-memory.ts';
import type { TurnEnd, TurnRequest } from './turn.ts';
import { twoWayMode } from './two-way.ts';

const EVENT_CHARS = 64 * 1024 * 1024;
const STDERR_LINE_CHARS = 100_000;
const KEPT_CHARS = 20_000;

/** The plane checks these too. They become arguments here, so here is where they must not be flags. */
function refuseFlags({ model, resumeSessionId }: TurnRequest): TurnEnd | undefined {
  const [error] = [
    ...(check(Model.optional(), model, 'model').errors ?? []),
    ...(check(SessionId.optional(), resumeSessionId, 'resumeSessionId').errors ?? []),
  ];
  return error && failed('agent', error.message);
}

export function wireTo(stdin: PassThrough): Wire {
  return {
    send: (json) => void (stdin.writableEnded || stdin.write(`${JSON.stringify(json)}\n`)),
    close: () => void stdin.end(),
  };
}

function reading(command: Command, context: TurnContext, turn: AgentTurn, reader: Reader): Launch {
  const { request, transcript, secrets } = context;
  const isTwoWay = typeof command.stdin !== 'string';
  const [strayStdout, stderr] = [new Tail(KEPT_CHARS), new Tail(KEPT_CHARS)];
  let sawEvents = false;
  const earlier = recall(request);
  // In case the runner dies before this turn's result.
  if (request.resumeSessionId && earlier?.sessionTokens) {
    remember(request, request.resumeSessionId, { ...earlier, sessionTokens: undefined });
  }

  const readLine = (line: string) => {
    if (turn.verdict?.result === 'unknown_session') return;
    const event = parseObject(line.trimStart());
    if (event && (isTwoWay || typeof event.type === 'string')) {
      sawEvents = true;
      return reader.event(event);
    }
    const stray = `${cutMiddle(secrets.mask(line), KEPT_CHARS)}\n`;
    strayStdout.add(stray);
    transcript.stderr(stray);
  };
  const stdoutLines = lineSplitter(EVENT_CHARS, readLine, () =>
    transcript.detail('note', `Left out a line of the CLI's output of more than ${EVENT_CHARS / 2 ** 20} MB.`),
  );
  const stderrLines = lineSplitter(STDERR_LINE_CHARS, (line) => reader.stderrLine?.(line));
  const maskedStderr = secrets.stream((text) => {
    stderr.add(text);
    stderrLines.write(text);
  });

  const passMessages = () => {
    const isListening = turn.sessionId && (!turn.verdict || turn.isWaiting) && !context.isCutShort;
    if (reader.steer && isListening) for (const message of request.talk?.take() ?? []) reader.steer(message);
  };
  // An answer sets the agent going, so what was said before it cannot wait for the next tick.
  turn.beforeAnswer = passMessages;

  return {
    command,
    stdout(text) {
      stdoutLines.write(text);
      context.markActive();
    },
    stderr: maskedStderr.write,
    tick() {
      turn.tick();
      passMessages();
    },
    cancel: () => reader.cancel?.(),
    async drain() {
      if (!reader.drain) return;
      stdoutLines.flush();
      await reader.drain();
    },
    conclude(exit, imposed) {
      for (const stream of [stdoutLines, maskedStderr, stderrLines]) stream.flush();
      transcript.close();
      reader.end?.();
      turn.changed ||= earlier?.unfinishedChanges === true;
      if (turn.changed) context.listener.changed?.();
      const end = judge({
        context,
        turn,
        exit,
        imposed,
        sawEvents,
        stdout: strayStdout.text,
        stderr: stderr.text,
      });
      const { reported, sessionTokens } = turn.meter;
      if (turn.sessionId) {
        const unfinishedChanges = turn.changed && end.result !== 'done';
        remember(request, turn.sessionId, {
          reported: reported ?? earlier?.reported,
          sessionTokens,
          unfinishedChanges,
        });
      }
      const usage = turn.meter.ofTurn(earlier, adapterOf(request).runningTotals);
      if (!usage) return end;
      // After a failure with no result, no later turn of the job will tell the cost.
      return { ...end, usage: reported || end.result === 'stopped' ? usage : { ...usage, costUsd: null } };
    },
  };
}

/** Gives the turn's end instead where there is no point in starting. */
export async function agentLaunch(context: TurnContext): Promise<Launch | TurnEnd> {
  const { request } = context;
  const adapter = adapterOf(request);
  const program = findAgent(request, request.environment);
  if ('problem' in program) return failed('spawn', program.problem);
  const twoWay = await twoWayMode(adapter, program.path, context);
  const confinement = twoWay?.confinement ?? adapter.confinement;
  const confined = confine(confinement, context);
  const servers = request.servers && adapter.projectServers?.give(request.servers, context);
  confined.args.push(...(servers?.args ?? []));
  const invocation = refuseFlags(request) ?? (twoWay ?? adapter).invocation(confined, context);
  if ('result' in invocation) return invocation;
  if (request.budget?.costUsd !== undefined && !adapter.reportsCost) {
    context.warn(
      `${agentTitle(request.backend)} reports no cost, so the cap in dollars could not hold. Give the job a budget in tokens too.`,
    );
  }
  const turn = new AgentTurn(context);
  const variables = { ...invocation.variables, ...servers?.variables };
  const command = { file: program.path, stdin: request.prompt, ...invocation, variables };
  if (!twoWay) return reading(command, context, turn, adapter.reader(turn, request));
  const stdin = new PassThrough();
  return reading({ ...command, stdin }, context, turn, twoWay.reader(turn, wireTo(stdin), context, invocation));
}
