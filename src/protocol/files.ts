// Files that go into a job (attachments) and come out of it (artifacts).
import { z } from 'zod';
import { fields, matching, quoted, wholeNumber } from './fields.ts';
import { excess, FILE_LIMITS, nameFault, twinOf } from './file-rules.ts';

const PART_CHARS = (FILE_LIMITS.partBytes / 3) * 4;

/** A search for what does not belong takes a fraction of the time that matching the whole would. */
const isBase64 = (data: string) =>
  data.length % 4 === 0 &&
  /^[A-Za-z0-9+/]{2,}={0,2}$/.test(data.slice(-4)) &&
  !/[^A-Za-z0-9+/]/.test(data.slice(0, -4));

export const FilePart = fields({
  /** The bytes in base64, which may be broken into lines. */
  data: z
    .string()
    .overwrite((data) => data.replace(/[\r\n]/g, ''))
    .max(PART_CHARS, `can hold ${FILE_LIMITS.partBytes} bytes. Send a longer file in several parts.`)
    .refine(isBase64, 'must be some bytes in base64.'),
});
export type FilePart = z.output<typeof FilePart>;

/** The same bytes always get the same id. */
export const UploadedPart = z.object({ id: z.string(), bytes: z.int() });
export type UploadedPart = z.infer<typeof UploadedPart>;

export const StoredFile = fields({
  name: z.string().superRefine((name, context) => {
    const fault = nameFault(name);
    if (fault) context.addIssue(`cannot be ${quoted(name)}: it ${fault}.`);
  }),
  bytes: wholeNumber(0, Number.MAX_SAFE_INTEGER),
  /** In their order. */
  parts: z
    .array(matching(/^[0-9a-f]{64}$/, 'is the id that POST /api/uploads gave'))
    .max(Math.ceil(FILE_LIMITS.bytes / FILE_LIMITS.partBytes)),
});
export type StoredFile = z.output<typeof StoredFile>;

export const StoredFiles = z.array(StoredFile).superRefine((files, context) => {
  const tooMuch = excess(files);
  if (tooMuch) return context.addIssue(tooMuch);
  const names = files.map(({ name }) => name);
  for (const [place, name] of names.entries()) {
    const twin = twinOf(name, names.slice(0, place));
    if (twin) context.addIssue(`has ${quoted(twin)} and ${quoted(name)}, which are one name on some disks.`);
  }
});

export const Attachments = StoredFiles.superRefine((files, context) => {
  const { name } = files.find((file) => file.name.includes('/')) ?? {};
  if (name) context.addIssue(`cannot have ${quoted(name)}: an attachment's name has no folder.`);
});

export const ArtifactPatterns = z
  .array(
    matching(
      /^(?![/~!]|(.*\/)?\.\.(\/|$))[^\p{Cc}]{1,200}$/u,
      "must be a path or a pattern inside the job's folder, such as report.md or shots/*.png",
    ),
  )
  .max(20);
