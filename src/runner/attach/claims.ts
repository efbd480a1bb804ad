// `bifrost attach` and a runner meet in a folder of the runner's. A claim is a file there, named for its job, its process
// and its stage. So it outlasts a restart of the runner, and ends with its process however that dies.
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readOptionalText } from '../files.ts';
import { isLiveClaim, ownClaim } from '../spool/lock.ts';

/** The person waits for the agent to stop, works in its place, has left it the rest, or has finished the work. */
type Stage = 'asks' | 'holds' | 'left' | 'finished';

const FILE_NAME = /^([\w-]+)\.([^.]+)\.(asks|holds|left|finished)$/;

/** What opens a job's session to a person. */
export interface Entrance {
  file: string;
  args: string[];
  folder: string;
  environment: Record<string, string>;
  /** Its agent has no interactive CLI that we know of. */
  isShell: boolean;
  /** What the person should know first. */
  note?: string;
}

/** Why the runner opens none. */
export interface NoEntrance {
  refusal: string;
}

export const claimsFolder = (runnerFolder: string): string => join(runnerFolder, 'attached');

export class Claim {
  private constructor(
    private readonly folder: string,
    readonly jobId: string,
    /** Names the process of `bifrost attach`, and the tree that it starts. */
    readonly holder: string,
    public stage: Stage,
  ) {}

  static allIn(folder: string): Claim[] {
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
      const [, jobId, holder = '', stage] = FILE_NAME.exec(name) ?? [];
      return jobId ? [new Claim(folder, jobId, holder, stage as Stage)] : [];
    });
  }

  /** Each contender leaves its file before it looks for another's, so two cannot both get the job. */
  static make(folder: string, jobId: string, by: string): Claim {
    const own = new Claim(folder, jobId, ownClaim(), 'asks');
    writeFileAtomic.sync(own.#file(), by, { mode: 0o600 });
    const other = Claim.allIn(folder).find((each) => each.jobId === jobId && each.holder !== own.holder && each.isLive);
    if (!other) return own;
    own.remove();
    throw new Error(
      `${other.by} is attached to this job already (pid ${Number.parseInt(other.holder, 10)}). Leave that CLI, or close its terminal.`,
    );
  }

  get isLive(): boolean {
    return (this.stage === 'asks' || this.stage === 'holds') && isLiveClaim(this.holder);
  }

  get by(): string {
    return readOptionalText(this.#file()) || 'Somebody';
  }

  moveTo(stage: Stage): void {
    renameSync(this.#file(), this.#file(stage));
    this.stage = stage;
  }

  /** It holds the agent's keys, so it is on disk only until it is taken. */
  offer(entrance: Entrance | NoEntrance): void {
    writeFileAtomic.sync(this.#file('entrance'), JSON.stringify(entrance), { mode: 0o600 });
  }

  take(): Entrance | undefined {
    const text = readOptionalText(this.#file('entrance'));
    if (text === undefined) return undefined;
    const offered: Entrance | NoEntrance = JSON.parse(text);
    if ('refusal' in offered) throw new Error(offered.refusal);
    this.moveTo('holds');
    rmSync(this.#file('entrance'), { force: true });
    return offered;
  }

  remove(): void {
    for (const file of [this.#file('entrance'), this.#file()]) rmSync(file, { force: true });
  }

  #file(ending: Stage | 'entrance' = this.stage): string {
    return join(this.folder, `${this.jobId}.${this.holder}.${ending}`);
  }
}
