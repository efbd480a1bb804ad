// A job's attachments lie among the runner's own files for as long as an attempt, so nothing of them is in its workspace.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '../../client/client.ts';
import type { Assignment } from '../../protocol/exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import { nameFault } from '../../protocol/file-rules.ts';
import { Problem } from '../../protocol/problem.ts';
import { errorMessage } from '../errors.ts';
import { realPathOrSame } from '../files.ts';
import { scratchFolder } from '../process/orphans.ts';
import { Refusal } from '../refusal.ts';
import { patiently } from './patience.ts';

export class Attachments {
  /** The same in every attempt, since the agent's session remembers it. Undefined for a job that has none. */
  readonly folder?: string;
  private readonly paths: string[] = [];

  constructor(
    private readonly assignment: Assignment,
    stateFolder: string,
  ) {
    const name = `attachments-${encodeURIComponent(assignment.jobId)}`;
    if (assignment.payload.attachments?.length) this.folder = join(scratchFolder(realPathOrSame(stateFolder)), name);
  }

  /** Resolves once all are whole on disk, or at once for an attempt that is stopped. */
  async fetch(client: Client, signal: AbortSignal, warnings: string[]): Promise<void> {
    const { folder } = this;
    const { jobId, payload, parent } = this.assignment;
    if (!folder || signal.aborted) return;
    await this.remove();
    await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const file of payload.attachments ?? []) {
      try {
        if (nameFault(file.name)) throw new Error('Its name is not safe.');
        const content = await patiently(client, signal, () => client.files.download(jobId, file, signal));
        await writeFile(join(folder, file.name), content, { flag: 'wx', mode: 0o400 });
        this.paths.push(join(folder, file.name));
      } catch (error) {
        const what = `The attachment ${quoted(file.name)}`;
        if (!(parent && error instanceof Problem && error.code === 'not_found'))
          throw new Refusal('setup', `${what} could not be fetched, so nothing was started. ${errorMessage(error)}`);
        warnings.push(`${what} has expired, so this follow-up went on without it.`);
      }
    }
  }

  /** What an agent is told. A script has a variable instead. */
  get note(): string | undefined {
    if (this.paths.length === 0 || this.assignment.backend === 'shell') return undefined;
    const list = this.paths.map((path) => `- ${path}`).join('\n');
    return `These files are attached to the task. Read them where they are, with your tool for files or images:\n${list}`;
  }

  /** What stays is cleared at the runner's next start. */
  async remove(): Promise<void> {
    if (this.folder) await rm(this.folder, { recursive: true, force: true }).catch(() => {});
  }
}
