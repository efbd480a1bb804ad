// What arrives on a runner's socket.
import { z } from 'zod';
import { Exchange, LiveOutput, type PlaneMessage } from '../../protocol/exchange.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problem } from '../../protocol/problem.ts';
import { actingRunner } from '../auth/caller.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Loop } from '../engine/loop.ts';
import { peerOn, send } from '../engine/switchboard.ts';
import { asProblem } from '../failure.ts';
import { parseJson, validate } from '../http/input.ts';
import { liveJobs } from '../jobs/live.ts';
import { exchange } from './exchange.ts';
import { isCurrentLease } from './orders.ts';

const Envelope = z.object({ type: z.string(), id: z.int().optional() });

export async function receive(socket: WebSocket, text: string, loop: Loop): Promise<void> {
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
    if (type === 'live') await relay(validate(LiveOutput, json, 'The message'), peer.runner, loop);
    if (type !== 'exchange') return;
    const message = validate(Exchange, json, 'The exchange');
    actingRunner(peer, message.runner);
    const command = async (cycle: Cycle) => {
      const reply = await exchange(cycle, message);
      loop.switchboard.admit(socket, message.runner);
      return reply;
    };
    answer(await loop.run(command, text.length));
  } catch (error) {
    answer({ type: 'refusal', replyTo, problem: asProblem(error).document });
  }
}

async function relay({ output }: LiveOutput, runner: string, loop: Loop): Promise<void> {
  const live = liveJobs({ memory: await loop.uncommittedMemory() });
  for (const { jobId, lease, chunks } of output) {
    if (isCurrentLease(live.job(jobId), lease, runner)) {
      loop.switchboard.tellViewers(jobId, { type: 'output', lease, chunks, isStored: false });
    }
  }
}
