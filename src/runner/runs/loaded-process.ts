// A run's process as its runner sees it: a tree of its own, outside the slots.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { RunOrder } from '../../protocol/runs/exchange.ts';
import { cutMiddle, shortId } from '../../protocol/text.ts';
import { describeExit } from '../agents/endings.ts';
import { lineSplitter, Tail } from '../agents/lines.ts';
import { Secrets } from '../agents/secrets.ts';
import { drain } from '../process/drain.ts';
import { recordFile, scratchFolder, writeRecord } from '../process/orphans.ts';
import { startOf } from '../process/process-table.ts';
import { endTree, TREE_VARIABLE, type Tree } from '../process/tree.ts';
import { codeEnvironment } from './hook-firing.ts';
import type { Hosting } from './host.ts';
import { FromProcess, type ToProcess } from './process/messages.ts';

const PROGRAM = fileURLToPath(new URL('run-process.js', import.meta.url));
const LOGGED_LINES = 500;
const READ_LINE_CHARS = 1_000_000;
const LINE_CHARS = 2000;

export class LoadedProcess {
  messagesSent = 0;
  readonly #tree: Tree = { id: randomUUID(), spawnedAt: Date.now() };
  readonly #files: string[];
  readonly #child: ChildProcess;
  #ending?: Promise<void>;

  /** Throws if the disk takes no writes. Once it has been ended, `listen` hears no more. */
  constructor(
    { runId, entry, exportName, folder }: RunOrder,
    { owner, stateFolder, log }: Hosting,
    listen: (message: FromProcess) => void,
  ) {
    const { id } = this.#tree;
    const record = recordFile(stateFolder, id);
    const bundleFile = join(scratchFolder(stateFolder), `${id}.mjs`);
    this.#files = [record, bundleFile];
    mkdirSync(scratchFolder(stateFolder), { recursive: true, mode: 0o700 });
    // The record comes first, so that a later runner can end the tree whenever this one dies.
    writeRecord(record);
    const child = spawn(process.execPath, [PROGRAM], {
      cwd: folder,
      env: { ...codeEnvironment(owner.environment, folder, runId), [TREE_VARIABLE]: id },
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      detached: true,
    });
    this.#child = child;
    if (child.pid) this.#tree.leader = { pid: child.pid, started: startOf(child.pid) };

    const secrets = new Secrets(owner.environment);
    const printed = new Tail(LINE_CHARS);
    let lines = 0;
    const note = (line: string) => {
      const shown = cutMiddle(secrets.mask(line), LINE_CHARS);
      printed.add(`${shown}\n`);
      if (lines++ < LOGGED_LINES) log.info(`Run ${shortId(runId)} printed: ${shown}`, { runId });
    };
    for (const stream of [child.stdout, child.stderr]) {
      const { write, flush } = lineSplitter(READ_LINE_CHARS, note);
      stream?.setEncoding('utf8').on('data', write).on('end', flush);
    }

    const hear = (message: FromProcess) => this.#ending ?? listen(message);
    const crashed = (how: string) =>
      hear({
        type: 'crashed',
        error: `${entry} ${how}.${printed.text && ` It last printed:\n${printed.text.trimEnd()}`}`,
      });
    child.on('error', (error) => crashed(`could not be started (${error.message})`));
    const closed = new Promise((resolve) => child.on('close', resolve));
    child.on('exit', (code, signal) => drain(closed).then(() => crashed(describeExit({ code, signal }))));
    child.on('message', (sent) => {
      // The process file shares the channel, so what comes over it may be anything.
      const { data } = FromProcess.safeParse(sent);
      if (data) hear(data.type === 'failed' ? { ...data, error: secrets.mask(data.error) } : data);
    });
    this.tell({ type: 'load', entry, exportName, bundleFile });
  }

  tell(message: ToProcess): void {
    this.messagesSent += 1;
    // A process that cannot be told has died, and its exit says so.
    this.#child.send?.(message, () => {});
  }

  /** Resolves once nothing of it is left. */
  end(): Promise<void> {
    this.#ending ??= endTree(this.#tree).then(() => {
      for (const stream of [this.#child.stdout, this.#child.stderr]) stream?.destroy();
      for (const file of this.#files) rmSync(file, { force: true });
    });
    return this.#ending;
  }
}
