// A machine that falls asleep runs no job, and does not wake for a limit's reset.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Reply } from '../protocol/exchange.ts';
import type { Environment } from './agents/turn.ts';
import type { Log } from './log.ts';

/** A night, which also covers the five hours of a usage limit. */
const SOON_MS = 8 * 3600 * 1000;
/** A hold outlasts its work by this, so that each of a row of short jobs does not wait for one more program to start. */
const LINGER_MS = 2000;

const inhibit = (what: string) => ['systemd-inhibit', `--what=${what}`, '--who=Bifrost', '--why=Jobs are due'];

/** Each holds off sleep while the command after it runs. The first that the system accepts is used. */
const INHIBITORS: Partial<Record<NodeJS.Platform, string[][]>> = {
  darwin: [['caffeinate', '-i']],
  // Desktops heed only `sleep`, which polkit may refuse outside a login session.
  linux: [inhibit('idle:sleep'), inhibit('idle')],
};

interface Wishes {
  settings: { keepAwake: boolean };
  environment: Environment;
}

export class KeepAwake {
  private readonly inhibitors: string[][];
  private holder?: ChildProcess;
  private releaseTimer?: NodeJS.Timeout;
  private isBusy = false;
  private isWorkNear = false;

  constructor(
    private readonly owner: Wishes,
    private readonly log: Log,
  ) {
    this.inhibitors = owner.settings.keepAwake ? [...(INHIBITORS[process.platform] ?? [])] : [];
  }

  busy(isBusy: boolean): void {
    this.isBusy = isBusy;
    this.settle();
  }

  heard({ nextWorkAt, now }: Pick<Reply, 'nextWorkAt' | 'now'>): void {
    this.isWorkNear = nextWorkAt !== null && nextWorkAt - now < SOON_MS;
    this.settle();
  }

  close(): void {
    this.inhibitors.length = 0;
    this.release();
  }

  private settle(): void {
    const [inhibitor] = this.inhibitors;
    if (inhibitor && (this.isBusy || this.isWorkNear)) {
      this.callOffRelease();
      this.holder ??= this.hold(inhibitor);
    } else if (this.holder) this.releaseTimer ??= setTimeout(() => this.release(), LINGER_MS);
  }

  private callOffRelease(): void {
    clearTimeout(this.releaseTimer);
    this.releaseTimer = undefined;
  }

  private release(): void {
    this.callOffRelease();
    this.holder?.stdin?.end();
    this.holder = undefined;
  }

  /** `cat` ends when its input closes, so the hold cannot outlive this process. */
  private hold([file = '', ...args]: string[]): ChildProcess {
    const env = { PATH: this.owner.environment.PATH };
    const holder = spawn(file, [...args, 'cat'], { env, stdio: ['pipe', 'ignore', 'pipe'], detached: true });
    let complaint = '';
    const note = (text: string) => {
      complaint ||= text.trim();
    };
    holder.stdin.on('error', () => {});
    holder.stderr.setEncoding('utf8').on('data', note);
    holder.on('error', (error) => note(error.message));
    holder.on('close', () => holder === this.holder && this.refused(file, complaint || 'it ended'));
    return holder;
  }

  private refused(file: string, complaint: string): void {
    this.holder = undefined;
    this.inhibitors.shift();
    if (this.inhibitors.length > 0) this.settle();
    else {
      this.log.warn(
        `Cannot keep this machine awake (${file}: ${complaint}). Turn off its idle sleep, or if it has none, set BIFROST_KEEP_AWAKE=0.`,
      );
    }
  }
}
