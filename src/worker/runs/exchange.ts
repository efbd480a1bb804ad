// What a runner says of the runs that it holds. Only the holder of a run's lease is heard, and each message once.

import type { Exchange } from '../../protocol/exchange.ts';
import { isLive } from '../../protocol/runs/api.ts';
import type { ProcessMessage, RunUpdate } from '../../protocol/runs/exchange.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { ExchangeShare } from '../engine/feature.ts';
import { fleetOf } from '../fleet/book.ts';
import { jobsOf } from '../jobs/book.ts';
import { type RunBook, runsOf } from './book.ts';
import { type Damage, damageAt, missingEvent, RESTORE, runEventRecord } from './journal.ts';
import { isHeldBy, orderFor } from './orders.ts';
import { canTake } from './placement.ts';
import type { RunEventRow, RunRow } from './schema.ts';
import { needsProcess } from './state.ts';
import { completeRun, failRun, requestStep } from './steps.ts';
import { effectIdOf, journalPage, stepsWithIds } from './store.ts';

const MAX_CRASHES = 5;
/** Each costs two queries and megabytes. The runner asks again for the others. */
const PAGES_PER_EXCHANGE = 3;

const UNREADABLE =
  'Its runner asked for something that this plane does not know. Upgrade the plane to the same version.';

interface Reading {
  run: RunRow;
  update: RunUpdate;
  /** For each message that has a key. */
  effectIds: (string | undefined)[];
  /** The stored events that the runner lacks, or the first of them. */
  backlog: RunEventRow[];
  damage?: Damage;
}

async function readBacklog(cycle: Cycle, reading: Reading): Promise<void> {
  const { seen } = reading.update;
  const { rows } = await journalPage(cycle.db, reading.run.id, { cursor: seen });
  if (rows.length === 0) reading.damage = missingEvent(seen + 1);
  for (const [place, row] of rows.entries()) reading.damage ??= await damageAt(row, rows[place - 1] ?? { seq: seen });
  if (reading.damage) return;
  reading.backlog = rows;
  const events = rows.map(runEventRecord);
  await jobsOf(cycle).findAll(events.flatMap(({ type, data }) => (type === 'EFFECT_RESOLVED' && data.jobId) || []));
}

/** Reads all that the statement needs. `accept` then changes the runs, and `orders` is for after the commit. */
export async function exchangeRuns(
  cycle: Cycle,
  { runner, runs: statement }: Exchange,
): Promise<ExchangeShare | undefined> {
  if (!statement) return undefined;
  const book = runsOf(cycle);
  const holder = { runner, instance: statement.instance };
  const isCurrent = (run: RunRow, { lease }: RunUpdate) => isHeldBy(run, holder) && run.lease.number === lease;
  await book.read(statement.reports.map(({ runId }) => runId));

  const readings = new Map<string, Reading>();
  let pages = 0;
  for (const update of statement.reports) {
    const run = book.known(update.runId);
    if (!run || !isCurrent(run, update)) continue;
    const effectIds = await Promise.all(
      update.messages.map((message) => (message && 'key' in message ? effectIdOf(run.id, message.key) : undefined)),
    );
    const reading: Reading = { run, update, effectIds, backlog: [] };
    readings.set(run.id, reading);
    if (update.messages.some((message) => message?.type === 'completed')) await book.readPending(run);
    if (update.seen < book.storedCount(run) && pages++ < PAGES_PER_EXCHANGE) await readBacklog(cycle, reading);
  }
  const named = [...readings.values()].flatMap(({ effectIds }) => effectIds.filter((id) => id !== undefined));
  if (named.length > 0) for (const row of await stepsWithIds(cycle.db, named)) book.adoptStep(row);

  return {
    accept(): void {
      book.statements.set(runner, statement);
      for (const reading of readings.values()) {
        if (isCurrent(reading.run, reading.update)) acceptUpdate(book, reading, runner);
      }
    },
    orders: () => ({
      runs: book.awake
        .filter((run) => isHeldBy(run, holder))
        .map((run) => {
          const reading = readings.get(run.id);
          return reading && isCurrent(run, reading.update)
            ? orderFor(book, run, reading.update.seen, reading.backlog)
            : orderFor(book, run, run.eventCount);
        }),
    }),
  };
}

function acceptUpdate(book: RunBook, { run, update, effectIds, damage }: Reading, runner: string): void {
  if (damage) {
    // No process is replayed from a damaged journal. The next lease starts past the damage, to fire the last hooks.
    book.changeLease(run, { holder: null, hookedSeq: run.eventCount });
    if (isLive(run.state)) failRun(book, run, `${damage.problem} ${RESTORE}`);
    return;
  }
  const { hookedSeq = 0, offset, messages, release, seen } = update;
  if (hookedSeq > run.lease.hookedSeq) book.changeLease(run, { hookedSeq: Math.min(hookedSeq, run.eventCount) });
  for (const [place, message] of messages.entries()) {
    if (!run.lease.holder || offset + place !== run.lease.taken) continue;
    book.changeLease(run, { taken: run.lease.taken + 1 });
    if (message?.type === 'hooked') book.append(run, { type: 'HOOK_RAN', data: message.outcome });
    else if (!needsProcess(run)) continue;
    else if (message) acceptMessage(book, run, message, effectIds[place] ?? '', runner);
    else failRun(book, run, UNREADABLE);
  }
  // A runner that has missed the latest news is given the run again.
  if (release && run.lease.holder) book.changeLease(run, { holder: null, crashes: 0 }, seen < run.eventCount);
}

function acceptMessage(
  book: RunBook,
  run: RunRow,
  message: Exclude<ProcessMessage, { type: 'hooked' }>,
  effectId: string,
  runner: string,
): void {
  switch (message.type) {
    case 'loaded': {
      const { sourceHash } = message;
      if ((run.sourceHash ?? sourceHash) !== sourceHash) book.append(run, { type: 'RUN_PAUSED', data: { sourceHash } });
      else book.append(run, { type: 'PROCESS_LOADED', data: { runner, iteration: run.iteration + 1, sourceHash } });
      break;
    }
    case 'completed':
      completeRun(book, run, message.output);
      break;
    case 'failed':
      failRun(book, run, message.error, message.effectIds);
      break;
    case 'crashed': {
      const crashes = run.lease.crashes + 1;
      if (crashes < MAX_CRASHES) book.changeLease(run, { crashes, holder: null });
      else failRun(book, run, `Its process died ${crashes} times without getting further. ${message.error}`);
      break;
    }
    case 'missing': {
      const hasOther = fleetOf(book.cycle).all.some((other) => other.name !== runner && canTake(other, run));
      if (hasOther) book.changeLease(run, { holder: null, declinedBy: [...run.lease.declinedBy, runner] });
      else failRun(book, run, message.error);
      break;
    }
    default:
      book.changeLease(run, { crashes: 0 });
      requestStep(book, run, effectId, message);
  }
}
