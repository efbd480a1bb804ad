// Feeds jobs to the cluster while faults strike it, several at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { createDice } from './dice.ts';
import { atMost, type Cast, FAULTS } from './faults.ts';
import { randomJob } from './workload.ts';

export interface Size {
  seed: number;
  jobs: number;
  faults: number;
}

const FAULTS_AT_ONCE = 3;
/** An issue costs Gitea as much as dozens of jobs cost the rest. */
const ISSUES = { everyJobs: 60, most: 50 };
const MAX_BACKLOG = 100;
const MAX_BATCH = 4;
const MAX_GAP_MS = 1000;

/** Dealt like cards, so that every kind comes once before any comes again. */
function dealFaults({ seed, faults }: Size): string[] {
  const dice = createDice(seed, 'faults');
  const kinds = Object.keys(FAULTS);
  const decks = Array.from({ length: Math.ceil(faults / kinds.length) }, () => dice.shuffle(kinds));
  return decks.flat().slice(0, faults);
}

function createLocks() {
  const last = new Map<unknown, Promise<unknown>>();
  return <Result>(target: unknown, work: () => Promise<Result>): Promise<Result> => {
    const result = (last.get(target) ?? Promise.resolve()).then(work);
    last.set(target, result);
    return result;
  };
}

/** Resolves once every job is acknowledged and every fault is over, with how often each thing was done. */
export async function storm(size: Size, cast: Cast, say: (text: string) => void) {
  const done = { faults: new Map<string, number>(), messages: new Map<string, number>() };
  const counter = (counts: Map<string, number>) => (what: string) => counts.set(what, (counts.get(what) ?? 0) + 1);
  const { cluster, submitter, person, maintainer } = cast;
  const jobsAnIssue = Math.max(ISSUES.everyJobs, Math.ceil(size.jobs / ISSUES.most));
  const stage = { ...cast, alone: createLocks(), tally: counter(done.messages) };

  /** The jobs that go with one fault, so that the work lasts as long as the faults do. */
  async function submitShare(place: number) {
    const dice = createDice(size.seed, `jobs ${place}`);
    const [from, to] = [place, place + 1].map((each) => Math.floor((each * size.jobs) / size.faults));
    const jobs = Array.from({ length: to - from }, (_, at) => randomJob(from + at + 1, dice, cluster));
    for (let number = from + 1; number <= to; number++)
      if (number % jobsAnIssue === 1) maintainer.openIssue(`issue${number}`, createDice(size.seed, `issue ${number}`));
    while (jobs.length > 0) {
      await sleep(dice.between(0, 500));
      for (const job of await submitter.submit(jobs.splice(0, dice.between(1, MAX_BATCH)))) person.follow(job);
    }
  }

  const upcoming = dealFaults(size).entries();
  async function strikeInTurn() {
    for (const [place, kind] of upcoming) {
      // Else the faults would be over long before the jobs.
      await atMost(30_000, () => submitter.acknowledged.length - cluster.jobsBegun() < MAX_BACKLOG);
      const name = `fault${place + 1}`;
      const dice = createDice(size.seed, name);
      const strike = async () => {
        await sleep(dice.between(0, MAX_GAP_MS));
        say(`${place + 1}/${size.faults} ${kind}`);
        await FAULTS[kind]({ ...stage, dice, name });
        counter(done.faults)(kind);
      };
      await Promise.all([submitShare(place), strike()]);
    }
  }
  await Promise.all(Array.from({ length: FAULTS_AT_ONCE }, strikeInTurn));
  return done;
}
