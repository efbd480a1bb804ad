// One lease on disk: a folder of append-only files of JSON lines. A damaged line spoils no other.
import { appendFileSync, closeSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type Assignment, Chunks, JobUpdate } from '../../protocol/exchange.ts';
import { Usage } from '../../protocol/job.ts';
import type { Chunk } from '../../protocol/output.ts';
import { readOptionalText } from '../files.ts';

/** What an update says besides output, and three things that are only kept. A later value replaces an earlier one. */
const Facts = JobUpdate.omit({ jobId: true, lease: true, chunks: true }).extend({
  /** Of the lease so far, for the outcome of a crash. */
  usage: Usage.optional(),
  /** The last chunk that the plane has acknowledged, and the last of all. They show what a damaged file lacks. */
  storedSeq: z.int().optional(),
  lastSeq: z.int().optional(),
});
export type Facts = z.infer<typeof Facts>;

const FACTS_FILE = 'facts.jsonl';
const ASSIGNMENT_FILE = 'assignment.jsonl';
/** Output is kept in parts of this size: the first one, and the last two. */
const PART_BYTES = 16_000_000;

/** Gives undefined for a line that is damaged. */
function* readLines<Line>(path: string, schema: z.ZodType<Line>): Generator<Line | undefined> {
  for (const line of (readOptionalText(path) ?? '').split('\n').filter(Boolean)) {
    try {
      yield schema.parse(JSON.parse(line));
    } catch {
      yield undefined;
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
    const [assignment] = readLines(join(this.folder, ASSIGNMENT_FILE), z.custom<Assignment>());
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

  /** `endsDamaged` means that the latest facts, such as the outcome, may be missing. */
  readFacts(): { facts: Facts; endsDamaged: boolean } {
    const lines = [...readLines(join(this.folder, FACTS_FILE), Facts)];
    return { facts: Object.assign({}, ...lines), endsDamaged: lines.length > 0 && !lines.at(-1) };
  }

  /** `followsCut` marks the first chunk after the parts that were deleted for their size. */
  *readChunks(): Generator<{ chunk: Chunk; followsCut: boolean }> {
    const parts = readdirSync(this.folder).flatMap((name) => /^output-(\d+)\.jsonl$/.exec(name)?.[1] ?? []);
    for (const part of parts.map(Number).sort((a, b) => a - b)) {
      let followsCut = part > 1 && !parts.includes(String(part - 1));
      for (const chunk of readLines(this.partFile(part), Chunks.element)) {
        if (chunk) yield { chunk, followsCut };
        followsCut &&= !chunk;
      }
    }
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
