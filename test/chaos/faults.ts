// Every kind of fault. Each brings its trouble about, lets it last, and ends it.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../e2e/harness.ts';
import type { Cluster, Runner } from './cluster.ts';
import type { Dice } from './dice.ts';
import { parseLedger } from './ledger.ts';
import type { Maintainer } from './maintainer.ts';
import type { Network } from './network.ts';
import type { Person } from './person.ts';
import { marathon, type Submitter } from './workload.ts';

export interface Cast {
  cluster: Cluster;
  submitter: Submitter;
  person: Person;
  maintainer: Maintainer;
}

export interface Stage extends Cast {
  dice: Dice;
  /** Unique to this fault. */
  name: string;
  /** Runs `work` once no other fault is at work on `target`. */
  alone<Result>(target: unknown, work: () => Promise<Result>): Promise<Result>;
  /** Counts a message that was tampered with. */
  tally(what: string): void;
}

type Fault = (stage: Stage) => Promise<unknown>;
type Absence = (runner: Runner, lasting: () => Promise<unknown>) => Promise<void>;
type Harm = 'drop' | 'duplicate' | 'delay';

const HARMED_MESSAGES = 6;

/** For what a fault hopes to see before it ends. Another fault may prevent it, which is no error. */
export async function atMost(ms: number, condition: () => unknown): Promise<void> {
  for (const deadline = Date.now() + ms; Date.now() < deadline && !condition(); ) await sleep(200);
}

const onPlane =
  (fault: (plane: Cluster['plane'], dice: Dice) => Promise<unknown>): Fault =>
  ({ cluster: { plane }, dice, alone }) =>
    alone(plane, () => fault(plane, dice));

const onRunner =
  (fault: (runner: Runner, stage: Stage) => Promise<unknown>): Fault =>
  (stage) => {
    const runner = stage.dice.pick(stage.cluster.runners);
    return stage.alone(runner, () => fault(runner, stage));
  };

const killPlane = (others: ('host' | 'workerd')[], { wipe = false } = {}) =>
  onPlane(async (plane, dice) => {
    const pids = plane.pids();
    // Stopped first, so that none of them can react to the death of another.
    for (const part of ['serve', ...others]) process.kill(pids[part], 'SIGSTOP');
    for (const part of others.toReversed()) process.kill(pids[part], 'SIGKILL');
    await plane.kill();
    await sleep(dice.between(100, 1500));
    if (wipe) plane.wipeCoordinator();
    await plane.start();
  });

const paused: Absence = async (runner, lasting) => {
  runner.signal('SIGSTOP');
  await lasting();
  runner.signal('SIGCONT');
};

const cutOff: Absence = async ({ network: { proxy } }, lasting) => {
  proxy.isDown = true;
  proxy.cutSockets();
  await lasting();
  proxy.isDown = false;
};

const ended =
  (how: 'kill' | 'drain'): Absence =>
  async (runner, lasting) => {
    await runner[how]();
    await lasting();
    await runner.start();
  };

const briefly = (absence: Absence) =>
  onRunner((runner, { dice }) => absence(runner, () => sleep(dice.between(100, 4000))));

/** Takes a runner away from under a portable job until that job has started elsewhere: the case that needs fencing. */
const pastTheLease =
  (absence: Absence): Fault =>
  ({ cluster, submitter, name, alone }) =>
    alone(marathon, async () => {
      for (let round = 1, hasStruck = false; !hasStruck; round++) {
        const job = `${name}-marathon${round}`;
        const since = cluster.ledgerBytes();
        const entries = () => cluster.ledger(since).match(new RegExp(`^\\w+ ${job}-.*\\n`, 'gm')) ?? [];
        const executions = () => parseLedger(entries().join('')).executions;
        await submitter.submit([marathon(job)]);
        await atMost(60_000, () => executions().length > 0);
        const runner = cluster.runners.find((each) => each.name === executions()[0]?.runner);
        if (!runner) return;
        hasStruck = await alone(runner, async () => {
          // An earlier fault on this runner has ended the first execution already.
          if (executions().length > 1 || executions()[0].ending) return false;
          await absence(runner, () => atMost(40_000, () => executions().length > 1));
          return true;
        });
      }
    });

const rateLimit = ({ statesReset }: { statesReset: boolean }) =>
  onRunner(async (runner, { dice }) => {
    const reset = Math.ceil(Date.now() / 1000) + dice.between(1, 2);
    runner.limit(statesReset ? reset : 0);
    await sleep(reset * 1000 - Date.now());
    runner.liftLimit();
  });

/** Harms half of the messages, both ways, until several have been hit. */
async function tamper({ proxy, line }: Network, harm: Harm, route: string, { dice, tally }: Stage): Promise<void> {
  let hits = 0;
  const isHit = () => {
    if (dice.chance(0.5)) return false;
    hits++;
    tally(`${harm} on ${route}`);
    return true;
  };
  if (harm === 'delay') line.delayMs = () => (isHit() ? dice.between(200, 3500) : 0);
  // An HTTP answer cannot come twice.
  else
    proxy.fate = ({ to, over }) =>
      !(harm === 'duplicate' && over === 'http' && to === 'runner') && isHit() ? harm : 'deliver';
  await atMost(4000, () => hits >= HARMED_MESSAGES);
  line.delayMs = () => 0;
  proxy.fate = () => 'deliver';
}

const messageFaults = (harm: Harm): Record<string, Fault> => ({
  [`${harm} messages on a socket`]: onRunner(async ({ network }, stage) => {
    await atMost(5000, network.proxy.openSockets);
    await tamper(network, harm, 'sockets', stage);
  }),
  [`${harm} messages while polling`]: onRunner(async ({ network }, stage) => {
    network.proxy.allowsSockets = false;
    network.proxy.cutSockets();
    await tamper(network, harm, 'polling', stage);
    network.proxy.allowsSockets = true;
  }),
  [`${harm} clients' requests`]: (stage) => {
    const { network } = stage.submitter;
    return stage.alone(network, () => tamper(network, harm, "clients' requests", stage));
  },
});

const onOpenSocket = (harm: 'cutSockets' | 'silenceSockets') =>
  onRunner(async ({ network: { proxy } }) => {
    await atMost(5000, proxy.openSockets);
    proxy[harm]();
  });

/** The harms are those of faulty-d1.js. */
const inD1 =
  (harm: string): Fault =>
  ({ cluster: { plane }, dice, alone, tally }) =>
    alone(plane, async () => {
      await plane.harmD1(harm);
      await sleep(dice.between(1000, 3000));
      for (let hits = await plane.harmD1('none'); hits > 0; hits--) tally(`${harm} in D1`);
    });

const moveTarget: Fault = async ({ cluster, dice, name }) => {
  for (let commit = 1; commit <= 3; commit++) {
    for (const { repository } of cluster.runners) await repository.commitByHand(`${name}-${commit}`);
    await sleep(dice.between(100, 700));
  }
};

const onTheWayToForge =
  (fault: (network: Network, stage: Stage) => Promise<unknown>): Fault =>
  (stage) =>
    stage.alone(stage.cluster.forge, () => fault(stage.cluster.forge.network, stage));

export const FAULTS: Record<string, Fault> = {
  'kill -9 the whole plane': killPlane(['host', 'workerd']),
  'kill -9 the plane, leaving workerd an orphan': killPlane(['host']),
  'kill -9 the plane and wipe its Durable Object': killPlane(['host', 'workerd'], { wipe: true }),
  'kill -9 workerd alone': onPlane(async (plane) => {
    const { workerd } = plane.pids();
    process.kill(workerd, 'SIGKILL');
    await until('a new workerd', () => plane.pids().workerd !== workerd);
    await plane.answers();
  }),
  'pause the plane': onPlane(async (plane, dice) => {
    const { workerd } = plane.pids();
    process.kill(workerd, 'SIGSTOP');
    await sleep(dice.between(500, 8000));
    process.kill(workerd, 'SIGCONT');
  }),
  'slow D1 down': inD1('slow'),
  'have D1 refuse': inD1('refuse'),
  'have D1 report an error for what it did': inD1('deny'),
  'have D1 report an error, and do it later': inD1('postpone'),
  'commit to the targets by hand': moveTarget,
  'cut off the forge': onTheWayToForge(async ({ proxy }, { dice }) => {
    proxy.isDown = true;
    await sleep(dice.between(1000, 4000));
    proxy.isDown = false;
  }),
  // The plane seldom writes there, so this lies in wait.
  "drop the forge's answers to the next writes": onTheWayToForge(async ({ proxy }, { dice, tally }) => {
    let left = HARMED_MESSAGES;
    proxy.fate = ({ to, method }) => {
      if (left === 0 || to === 'plane' || method === 'GET' || dice.chance(0.3)) return 'deliver';
      left--;
      tally("drop on the forge's answers");
      return 'drop';
    };
  }),
  'kill -9 a runner': briefly(ended('kill')),
  'drain a runner': briefly(ended('drain')),
  'pause a runner': briefly(paused),
  'cut off a runner': briefly(cutOff),
  'kill -9 a runner, past the lease': pastTheLease(ended('kill')),
  'pause a runner, past the lease': pastTheLease(paused),
  'cut off a runner, past the lease': pastTheLease(cutOff),
  'cut a socket': onOpenSocket('cutSockets'),
  'leave a socket half-open': onOpenSocket('silenceSockets'),
  'rate limit with a reset': rateLimit({ statesReset: true }),
  'rate limit with no reset': rateLimit({ statesReset: false }),
  ...messageFaults('drop'),
  ...messageFaults('duplicate'),
  ...messageFaults('delay'),
};
