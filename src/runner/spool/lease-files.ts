// One lease on disk: a folder of append-only files of JSON lines. A line that a crash or a full disk tore is skipped.
import { appendFileSync, closeSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Assignment, Lease, Report } from '../../protocol/exchange.ts';
import type { Usage } from '../../protocol/job.ts';
import type { Chunk } from '../../protocol/output.ts';
import { readOptionalText } from '../files.ts';

/** What a report says besides output. A later value replaces an earlier one. */
export type Facts = Omit<Report, keyof Lease | 'chunks'> & {
  /** Of the lease so far. It is only kept, for the outcome of a crash. */
  usage?: Usage;
};

const FACTS_FILE = 'facts.jsonl';
const ASSIGNMENT_FILE = 'assignment.jsonl';
/** Output is kept in parts of this size: the first one, and the last two. */
const PART_BYTES = 16_000_000;

function* readLines<Line>(path: string): Generator<Line> {
  for (const line of (readOptionalText(path) ?? '').split('\n')) {
    try {
      yield JSON.parse(line);
    } catch {
      // Blank or torn.
    }
  }
}

/** Every method that writes throws what the file system throws. */
export class LeaseFiles {
  private part = 0;
  private partBytes = 0;
  private output?: number;

  constructor(
    readonly folder: string,
    private readonly maxPartBytes = PART_BYTES,
  ) {}

  /** The folder says that the lease has been started. If a power cut takes it, the plane says so: see `hasRun`. */
  create(): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  keepAssignment(assignment: Assignment): void {
    writeFileSync(join(this.folder, ASSIGNMENT_FILE), JSON.stringify(assignment));
  }

  readAssignment(): Assignment | undefined {
    const [assignment] = readLines<Assignment>(join(this.folder, ASSIGNMENT_FILE));
    return assignment;
  }

  appendFacts(facts: Facts): void {
    // The line break comes first, so that a torn line spoils no other.
    appendFileSync(join(this.folder, FACTS_FILE), `\n${JSON.stringify(facts)}`);
  }

  appendChunk(json: string): void {
    if (this.partBytes >= this.maxPartBytes) this.startNextPart();
    this.output ??= openSync(this.partFile(this.part), 'a');
    appendFileSync(this.output, `\n${json}`);
    this.partBytes += Buffer.byteLength(json) + 1;
  }

  readFacts(): Facts {
    return Object.assign({}, ...readLines<Facts>(join(this.folder, FACTS_FILE)));
  }

  *readChunks(): Generator<Chunk> {
    const parts = readdirSync(this.folder).flatMap((name) => /^output-(\d+)\.jsonl$/.exec(name)?.[1] ?? []);
    for (const part of parts.map(Number).sort((a, b) => a - b)) yield* readLines<Chunk>(this.partFile(part));
  }

  close(): void {
    const { output } = this;
    this.output = undefined;
    if (output !== undefined) closeSync(output);
  }

  private partFile(part: number): string {
    return join(this.folder, `output-${part}.jsonl`);
  }

  private startNextPart(): void {
    this.close();
    this.part++;
    this.partBytes = 0;
    if (this.part > 2) rmSync(this.partFile(this.part - 2), { force: true });
  }
}
