// One visit to a forge. It runs beside the cycles, so that none waits for the network, and it can be cut off at any
// point: the next visit looks at both sides again, and does what is left.
import type { Database } from '../db/database.ts';
import type { Cycle } from '../engine/cycle.ts';
import type { Loop } from '../engine/loop.ts';
import type { Allowance } from './allowance.ts';
import { connect } from './api/connect.ts';
import type { ForgeApi, Post } from './api/forge-api.ts';
import type { ForgeHttp } from './api/http.ts';
import { forgesOf } from './book.ts';
import type { ForgeRow } from './schema.ts';
import { marked, markOf } from './wording.ts';

/** About the queries of a cycle that makes a job. */
const COMMIT_UNITS = 7;

/** A forge tells time in whole seconds, and its lists lag. What is younger than this is read again. */
const SETTLING_MS = 3000;

/** What a visit has read is out of date. */
export class Overtaken extends Error {}

export class Visit {
  readonly api: ForgeApi;
  readonly intervalMs: number;
  /** The branches that it has merged into. */
  readonly movedBases = new Set<string>();
  readonly #http: ForgeHttp;
  readonly #writers = new Map<string, boolean>();

  constructor(
    private readonly loop: Loop,
    private readonly allowance: Allowance,
    /** As it was when the visit began. */
    readonly forge: ForgeRow,
  ) {
    const { api, http } = connect(forge, forge.token, () => allowance.spend(1));
    this.api = api;
    this.#http = http;
    this.intervalMs = loop.variables.BIFROST_FORGE_SECONDS * 1000;
  }

  /** The forge's clock at its last answer. */
  get time(): number {
    return this.#http.time;
  }

  hasSettled(updatedAt: number): boolean {
    return updatedAt <= this.time - SETTLING_MS;
  }

  async read<Value>(query: (db: Database) => PromiseLike<Value>): Promise<Value> {
    await this.allowance.spend(1);
    return query(this.loop.db);
  }

  /** Runs `work` as a command, unless the forge has been removed or given another token. */
  async commit<Value>(work: (cycle: Cycle, forge: ForgeRow) => Value | Promise<Value>): Promise<Value> {
    await this.allowance.spend(COMMIT_UNITS);
    const done = await this.loop.run(async (cycle) => {
      const forge = (await forgesOf(cycle)).get(this.forge.id);
      return forge?.token === this.forge.token && { value: await work(cycle, forge) };
    });
    if (!done) throw new Overtaken();
    return done.value;
  }

  async canWrite(login: string): Promise<boolean> {
    const can = this.#writers.get(login) ?? (login !== '' && (await this.api.canWrite(login)));
    this.#writers.set(login, can);
    return can;
  }

  /** The token may be a person's own, so Bifrost knows its comments by their mark. */
  ownPost(posts: Post[], key: string): Post | undefined {
    return posts.find(({ author, body }) => author === this.forge.account && body.startsWith(markOf(key)));
  }

  /** An earlier visit may have been cut off after posting, so this looks first. */
  async postOnce(number: number, key: string, text: string): Promise<Post> {
    const earlier = this.ownPost(await this.api.posts(number), key);
    if (earlier) return earlier;
    await this.commit(() => {});
    return this.api.post(number, marked(key, text));
  }
}
