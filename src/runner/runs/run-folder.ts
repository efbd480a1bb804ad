// A run as files: `journal/`, `state/` and `tasks/`. The plane has the truth, and nothing reads these back.
import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Client } from '../../client/client.ts';
import { segment } from '../../client/transport.ts';
import type { RunDetail, Task } from '../../protocol/runs/api.ts';

export class RunFolder {
  readonly path: string;
  #events = 0;
  /** Each step as its files have it. */
  readonly #written = new Map<string, string>();

  constructor(
    private readonly runs: Client['runs'],
    private readonly runsDir: string,
    private readonly runId: string,
  ) {
    this.path = join(runsDir, segment(runId));
  }

  /** Writes what has changed since the last call. */
  async update(): Promise<{ run: RunDetail; tasks: Task[] }> {
    const { runs, runId } = this;
    const run = await runs.get(runId);
    const unread = { cursor: this.#events, limit: run.eventCount - this.#events };
    const [events, tasks] = await Promise.all([runs.events(runId, unread), runs.tasks(runId)]);
    this.#write('.gitignore', '*\n');
    for (const event of events) {
      this.#writeJson(`journal/${String(event.seq).padStart(6, '0')}.json`, event);
      this.#events = event.seq;
    }
    for (const task of tasks) await this.#updateTask(task);
    // Last, so that whoever sees a state here finds all that led to it.
    this.#writeJson('state/state.json', { ...run, tasks });
    return { run, tasks };
  }

  async #updateTask({ effectId, status, attempt, jobStatus }: Task): Promise<void> {
    const version = `${status} ${attempt} ${jobStatus}`;
    if (this.#written.get(effectId) === version && jobStatus !== 'running') return;
    const { inputs, result, stdout, stderr, ...task } = await this.runs.task(this.runId, effectId);
    const place = `tasks/${segment(effectId)}`;
    this.#writeJson(`${place}/task.json`, task);
    this.#writeJson(`${place}/inputs.json`, inputs);
    this.#write(`${place}/stdout.log`, stdout);
    this.#write(`${place}/stderr.log`, stderr);
    if (result) this.#writeJson(`${place}/result.json`, result);
    // The result of a step that is being done again. Once its job has started, the file may be that job's.
    else if (attempt > 1 && jobStatus !== 'running') rmSync(this.#fileAt(`${place}/result.json`), { force: true });
    this.#written.set(effectId, version);
  }

  /** Agents work beside these files, so a link that one has left is not followed. */
  #fileAt(name: string): string {
    mkdirSync(this.runsDir, { recursive: true });
    let folder = realpathSync(this.runsDir);
    for (const part of [segment(this.runId), ...name.split('/').slice(0, -1)]) {
      folder = join(folder, part);
      mkdirSync(folder, { recursive: true });
      if (realpathSync(folder) !== folder) throw new Error(`${folder} is a link. Remove it.`);
    }
    return join(folder, basename(name));
  }

  #write(name: string, text: string): void {
    const file = this.#fileAt(name);
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, text, { flag: 'wx' });
    renameSync(draft, file);
  }

  #writeJson(name: string, value: unknown): void {
    this.#write(name, `${JSON.stringify(value, null, 2)}\n`);
  }
}
