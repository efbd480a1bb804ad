// Takes a job's artifacts from its workspace. The runner can read more than the job, so it takes only what is the job's.
import { readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Outcome } from '../../protocol/exchange.ts';
import { quoted } from '../../protocol/fields.ts';
import { FILE_LIMITS, nameFault, sizeText, twinOf } from '../../protocol/file-rules.ts';
import { isInside } from '../../protocol/folders.ts';
import { errorCode, errorMessage } from '../errors.ts';
import type { Owner } from '../owner/owner.ts';
import { namesMatching } from './matching.ts';

const NAMED = 10;
const TOO_MUCH = `a job takes ${FILE_LIMITS.files} files and ${sizeText(FILE_LIMITS.bytes)} in all`;
/** After these the job goes on by itself, and may yet write what is missing. */
const PASSING_FAULTS = ['rate_limit', 'overloaded', 'auth', 'billing'];

export interface Artifact {
  name: string;
  content: Buffer;
}

export class Artifacts {
  files: Artifact[] = [];
  private readonly matched = new Set<string>();
  /** Why, by the file's name. */
  private readonly leftOut = new Map<string, { why: string; bytes?: number }>();

  constructor(
    private readonly patterns: string[] = [],
    private readonly owner: Owner,
  ) {}

  /** For when the agent works on, which outdates what a check wrote. */
  forget(): void {
    this.files = [];
    this.matched.clear();
    this.leftOut.clear();
  }

  /** Adds the files that it has not met yet. `folder` is a real path. It never rejects. */
  async collect(folder: string): Promise<void> {
    for (const pattern of this.patterns) {
      for (const name of await namesMatching(pattern, folder).catch(() => [])) {
        this.matched.add(pattern);
        if (this.leftOut.has(name) || this.files.some((file) => file.name === name)) continue;
        const fault = await this.take(name, folder).catch((error) => ({
          why: `they cannot be read (${errorCode(error) ?? errorMessage(error)})`,
        }));
        if (fault) this.leftOut.set(name, fault);
      }
    }
  }

  /** Collects at the end of an attempt, and gives the warnings. */
  async finish({ result, errorKind = 'agent' }: Outcome, folder: string): Promise<string[]> {
    await this.collect(folder);
    if (result !== 'done' && (result !== 'failed' || PASSING_FAULTS.includes(errorKind))) return [];
    const unmatched = this.patterns.filter((pattern) => !this.matched.has(pattern)).map(quoted);
    const byReason = new Map<string, string[]>();
    for (const [name, { why, bytes }] of this.leftOut) {
      const names = byReason.get(why) ?? [];
      names.push(bytes === undefined ? quoted(name) : `${quoted(name)} (${sizeText(bytes)})`);
      byReason.set(why, names);
    }
    return [
      ...(unmatched.length > 0 ? [`No artifact matches ${unmatched.join(', ')} inside ${folder}.`] : []),
      ...[...byReason].map(([why, names]) => {
        const rest = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
        return `Left out of the artifacts, since ${why}: ${names.slice(0, NAMED).join(', ')}${rest}. The job's folder is ${folder}.`;
      }),
    ];
  }

  /** Gives the reason if it does not. */
  private async take(name: string, folder: string): Promise<{ why: string; bytes?: number } | undefined> {
    const { files, owner } = this;
    const fault = nameFault(name);
    if (fault) return { why: `the name ${fault}` };
    const path = await realpath(join(folder, name));
    if (!isInside(path, folder)) return { why: "they are links that lead out of the job's folder" };
    if (owner.protectedPaths().some((own) => isInside(path, own) && isInside(own, folder)))
      return { why: "they are the runner's own files" };
    const stats = await stat(path);
    if (!stats.isFile()) return { why: 'they are no plain files' };
    const room = FILE_LIMITS.bytes - files.reduce((sum, { content }) => sum + content.length, 0);
    const content = files.length < FILE_LIMITS.files && stats.size <= room && (await readFile(path));
    if (!content || content.length > room) return { why: TOO_MUCH, bytes: stats.size };
    const names = files.map((file) => file.name);
    if (twinOf(name, names)) return { why: "their names differ from another's only in letter case" };
    const token = owner.environment.BIFROST_TOKEN;
    if (token && content.includes(token)) return { why: "they hold the runner's token" };
    files.push({ name, content });
  }
}
