// What a visit does, in order: the news, the issues that have some, the pull requests, and the issues' comments.
import { isSameJson } from '../../protocol/canonical-json.ts';
import type { Cycle } from '../engine/cycle.ts';
import { asProblem } from '../failure.ts';
import { notify } from '../notifications/outbox.ts';
import { newsText } from '../notifications/wording.ts';
import { topicsOf } from '../streams/topics.ts';
import { iso } from '../time.ts';
import { explain } from './api/connect.ts';
import type { Activity } from './api/forge-api.ts';
import { ForgeError, Memo } from './api/http.ts';
import { keepForge } from './book.ts';
import { takeIn } from './intake.ts';
import { showProgress } from './progress.ts';
import { tendPull } from './pull-request.ts';
import { chosenPulls, waitsForPerson } from './rules.ts';
import type { ForgeRow, Reading } from './schema.ts';
import { liveIssues, pullsOn } from './store.ts';
import { Overtaken, type Visit } from './visit.ts';

/** A list may show an update this much after its time. */
const LAG_MS = 30_000;
/** After a fault the wait is a quarter of how long it has lasted, up to this many intervals. */
const LONGEST_WAIT = 15;

function noteHealth(cycle: Cycle, forge: ForgeRow, fault: ForgeError | undefined): void {
  const { now, variables } = cycle;
  const errorKind = fault?.kind ?? null;
  const errorSince = fault ? (errorKind === forge.errorKind && forge.errorSince) || now : null;
  const error = fault ? explain(forge, fault) : null;
  if (errorKind !== forge.errorKind) {
    topicsOf(cycle).add('forges').add('inbox');
    if (waitsForPerson(errorKind)) {
      notify(cycle, { type: 'failed', data: { text: newsText(`Bifrost cannot work on ${forge.repo}.`, error) } });
    }
  }
  const wait = Math.min((now - (errorSince ?? now)) / 4, LONGEST_WAIT * variables.BIFROST_FORGE_SECONDS * 1000);
  const dueAt = fault?.isGeneral ? Math.max(forge.dueAt, fault.retryAt, Math.round(now + wait)) : forge.dueAt;
  keepForge(cycle, forge, { error, errorKind, errorSince, dueAt });
}

export class Tour {
  /** The first of one issue's troubles, which do not hold up the others. */
  #trouble?: ForgeError;

  constructor(private readonly visit: Visit) {}

  async run(): Promise<void> {
    const { visit } = this;
    const { forge } = visit;
    let { reading } = forge;
    try {
      const news = await this.#readNews();
      const pulls = await visit.read((db) => pullsOn(db, forge.id, news.pulls));
      const turn = Math.floor(Date.now() / visit.intervalMs);
      for (const { change, row } of chosenPulls(pulls, news.pulls, turn)) await tendPull(visit, change, row);
      reading = news.reading;
      for (const live of await visit.read((db) => liveIssues(db, forge.id)))
        await this.#bear(showProgress(visit, live));
    } catch (error) {
      if (error instanceof Overtaken) return;
      this.#trouble = error instanceof ForgeError ? error : new ForgeError('unreachable', asProblem(error).message);
    }
    if (!this.#trouble && !forge.error && isSameJson(reading, forge.reading)) return;
    await visit
      .commit((cycle, current) => {
        keepForge(cycle, current, { reading });
        noteHealth(cycle, current, this.#trouble);
      })
      .catch((error) => error instanceof Overtaken || asProblem(error));
  }

  /** Tells whether the work is done with. That on an issue which has been deleted or moved is. */
  async #bear(work: Promise<void>): Promise<boolean> {
    try {
      await work;
      return true;
    } catch (error) {
      if (!(error instanceof ForgeError) || error.isGeneral) throw error;
      if (!error.isGone) this.#trouble ??= error;
      return error.isGone;
    }
  }

  /** Takes in the issues that have news, and gives the numbers of the pull requests that do. */
  async #readNews(): Promise<{ reading: Reading; pulls: number[] }> {
    const { visit } = this;
    const { api, forge } = visit;
    const { since, seen, sweptLabel } = forge.reading;
    const memo = new Memo(forge.reading.memo);
    const began = Date.now();
    const listed = await api.activity({ state: 'all', since: iso(since).replace(/\.\d+/, '') }, memo);
    const listedAt = visit.time - (Date.now() - began);
    const labelled = sweptLabel === forge.label ? [] : await api.activity({ state: 'open', labels: forge.label });
    const byNumber = (items: Activity[]) => [...new Map(items.map((item) => [item.number, item])).values()];
    const news = byNumber([...labelled, ...listed.filter(({ number, updatedAt }) => seen[number] !== updatedAt)]);
    const settled = new Set(listed.filter(({ updatedAt }) => visit.hasSettled(updatedAt)));
    const undone = new Set<number>();
    for (const issue of news.filter(({ isPull }) => !isPull).sort((a, b) => a.number - b.number)) {
      if (!(await this.#bear(takeIn(visit, issue)))) undone.add(issue.number);
    }
    const done = [...settled].filter(({ number }) => !undone.has(number));
    return {
      pulls: news.flatMap(({ isPull, number }) => (isPull ? number : [])),
      reading: {
        // While nothing happens the request stays the same, so that it can be conditional.
        since: listed.length > 0 && undone.size === 0 ? Math.max(since, listedAt - LAG_MS) : since,
        seen: Object.fromEntries(done.map(({ number, updatedAt }) => [number, updatedAt])),
        sweptLabel: undone.size === 0 ? forge.label : sweptLabel,
        memo: memo.kept,
      },
    };
  }
}
