// Which runner holds a run, and what it is told of it.
import { inBatches } from '../../protocol/batches.ts';
import type { DeliveredEvent, RunOrder } from '../../protocol/runs/exchange.ts';
import { fleetOf } from '../fleet/book.ts';
import { jobsOf } from '../jobs/book.ts';
import type { RunBook } from './book.ts';
import { runEventRecord } from './journal.ts';
import { canTake } from './placement.ts';
import type { ProcessLease, RunEventRow, RunRow } from './schema.ts';
import { needsProcess } from './state.ts';
import { PAGE_BYTES } from './store.ts';

export const isHeldBy = ({ lease: { holder } }: RunRow, other: NonNullable<ProcessLease['holder']>): boolean =>
  holder?.runner === other.runner && holder.instance === other.instance;

/** Leases are given only in replies, which a runner cannot get late. A restarted runner gets new ones. */
export function grantLeases(book: RunBook): void {
  const fleet = fleetOf(book.cycle);
  for (const [name, { instance }] of book.statements) {
    const runner = fleet.named(name);
    const holder = { runner: name, instance };
    for (const run of book.awake) {
      const earlier = run.lease.holder?.runner ?? name;
      const isFree = earlier === name ? !isHeldBy(run, holder) : fleet.isOffline(earlier);
      if (isFree && runner && canTake(runner, run)) {
        book.changeLease(run, { holder, number: run.lease.number + 1, taken: 0 });
      }
    }
  }
}

function delivered(book: RunBook, row: RunEventRow): DeliveredEvent {
  const event = runEventRecord(row);
  const job = event.type === 'EFFECT_RESOLVED' && book.job(event.data.jobId);
  return job ? { ...event, job: jobsOf(book.cycle).record(job) } : event;
}

/** With as many of the events after `seen` as are at hand and fit. */
export function orderFor(book: RunBook, run: RunRow, seen: number, backlog: RunEventRow[] = []): RunOrder {
  const following = [...backlog, ...(book.news.get(run) ?? [])]
    .filter(({ seq }) => seq > seen)
    .filter(({ seq }, place) => seq === seen + place + 1);
  const [page = []] = inBatches(following, PAGE_BYTES, ({ bytes }) => bytes);
  const { id: runId, processId, entry, exportName, folder, createdAt, lease } = run;
  return {
    runId,
    lease: lease.number,
    processId,
    entry,
    exportName,
    folder,
    createdAt,
    runsDir: run.runsDir ?? undefined,
    needsProcess: needsProcess(run),
    hookedSeq: lease.hookedSeq,
    taken: lease.taken,
    head: run.eventCount,
    events: page.map((row) => delivered(book, row)),
  };
}

/** Tells the runners that get no reply from this cycle. One that misses it catches up at its next exchange. */
export function pushRunNews(book: RunBook): void {
  const { switchboard } = book.cycle;
  const changed = [...book.changed].filter(({ awake }) => awake);
  const fleet = fleetOf(book.cycle);
  const isFree = ({ lease: { holder } }: RunRow) => !holder || fleet.isOffline(holder.runner);
  // A quiet runner would not come by itself for a run whose holder has gone, or that it has only now become fit for.
  const offered = fleet.changed.size > 0 ? book.awake : changed;
  for (const runner of fleet.all) {
    if (book.statements.has(runner.name)) continue;
    const runs = changed
      .filter(({ lease }) => lease.holder?.runner === runner.name)
      .map((run) => orderFor(book, run, book.storedCount(run)));
    const runIsWaiting = offered.some((run) => isFree(run) && canTake(runner, run));
    if (runs.length > 0 || runIsWaiting) switchboard.push(runner.name, { runs, runIsWaiting });
  }
}
