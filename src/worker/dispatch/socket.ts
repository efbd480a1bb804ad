// What arrives on the coordinator's sockets.
import { z } from 'zod';
import { Exchange, LiveOutput, type PlaneMessage } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import { actingRunner } from '../auth/caller.ts';
import type { Turn } from '../engine/cycle.ts';
import type { TurnLoop } from '../engine/loop.ts';
import { type Peer, peerOn, type Switchboard, send } from '../engine/switchboard.ts';
import { asProblem } from '../failure.ts';
import { parseJson, validate } from '../http/input.ts';
import { exchange } from './exchange.ts';
import { isCurrentLease, watchedOn } from './orders.ts';

const Envelope = z.object({ type: z.string(), id: z.int().optional() });

export async function connect(peer: Peer, turns: TurnLoop, switchboard: Switchboard): Promise<Response> {
  const memory = await turns.glance();
  const response = switchboard.accept(peer);
  if (peer.kind === 'viewer') {
    // The runner holds the output since the last block, so a viewer that joins in between gets it from there.
    const runner = memory.running.get(peer.jobId)?.runnerName;
    if (runner) switchboard.push(runner, { watched: watchedOn(runner, memory, switchboard), joined: [peer.jobId] });
  }
  return response;
}

export async function receive(
  socket: WebSocket,
  text: string,
  turns: TurnLoop,
  switchboard: Switchboard,
): Promise<void> {
  const peer = peerOn(socket);
  if (peer.kind !== 'runner') return;
  let replyTo: number | null = null;
  const answer = (message: PlaneMessage) => send(socket, JSON.stringify(message));
  try {
    if (text.length > LIMITS.exchangeBytes)
      throw problem('too_large', `A message can have ${LIMITS.exchangeBytes} bytes at most.`);
    const json = parseJson(text);
    const { type, id } = validate(Envelope, json, 'The message');
    replyTo = id ?? null;
    if (type === 'live') await relay(validate(LiveOutput, json, 'The message'), peer.runner, turns, switchboard);
    if (type !== 'exchange') return;
    const message = validate(Exchange, json, 'The exchange');
    actingRunner({ ...peer, role: 'runner' }, message.runner);
    const command = async (turn: Turn) => {
      const reply = await exchange(turn, message);
      switchboard.admit(socket, message.runner);
      return reply;
    };
    answer(await turns.run(command, text.length));
  } catch (error) {
    answer({ type: 'refusal', replyTo, problem: asProblem(error).document });
  }
}

async function relay({ output }: LiveOutput, runner: string, turns: TurnLoop, switchboard: Switchboard): Promise<void> {
  const { running } = await turns.glance();
  for (const { jobId, lease, chunks } of output) {
    if (isCurrentLease(running.get(jobId), lease, runner)) {
      switchboard.tellViewers(jobId, { type: 'output', lease, chunks, isStored: false });
    }
  }
}
