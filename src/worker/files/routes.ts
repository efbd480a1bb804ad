// A file leaves the plane only as base64 in JSON, which no browser takes for a page.
import { quoted } from '../../protocol/fields.ts';
import { FILE_LIMITS, sizeText } from '../../protocol/file-rules.ts';
import { FilePart, UploadedPart } from '../../protocol/files.ts';
import { problem } from '../../protocol/problem.ts';
import { shortId } from '../../protocol/text.ts';
import { ROLES } from '../../protocol/token.ts';
import { route } from '../http/route.ts';
import { JOB } from '../jobs/routes.ts';
import { findJob } from '../jobs/store.ts';
import { uploadArtifactPart, uploadPart } from './commands.ts';
import { heldBy, partOf } from './store.ts';

/** A job's attachments, an earlier attempt's artifacts, and those that are to replace them. */
const MOST_HELD = { bytes: 3 * FILE_LIMITS.bytes, parts: 6 * FILE_LIMITS.files };

const upload = { method: 'post', body: FilePart, statuses: [201], result: UploadedPart } as const;

export const fileRoutes = [
  route(
    {
      ...upload,
      paths: ['/api/uploads'],
      summary: `Store up to ${FILE_LIMITS.partBytes} bytes of an attachment. Unless a job takes them, they go after a day`,
      roles: ['admin', 'client'],
    },
    ({ coordinator, body }) => coordinator.run(uploadPart, body.data),
  ),

  route(
    {
      ...upload,
      paths: [`${JOB}/parts`],
      summary: "Store a part of an artifact, as the job's runner",
      roles: ['admin', 'runner'],
    },
    async ({ db, coordinator, caller, params, body }) => {
      const job = await findJob(db, params.id);
      const held = await heldBy(db, job.seq);
      if (held && (held.bytes >= MOST_HELD.bytes || held.parts >= MOST_HELD.parts))
        throw problem('too_large', `Job ${shortId(job.id)} has been sent more than ${sizeText(FILE_LIMITS.bytes)}.`);
      return coordinator.runForRunner(uploadArtifactPart, caller, job.id, body.data);
    },
  ),

  route(
    {
      method: 'get',
      paths: [`${JOB}/parts/{part}`],
      summary: "A part of one of a job's attachments or artifacts",
      roles: ROLES,
      result: FilePart,
    },
    async ({ db, caller: { runner }, params }) => {
      const job = await findJob(db, params.id);
      const id = shortId(job.id);
      if (runner !== null && job.runnerName !== runner)
        throw problem('forbidden', `Job ${id} is not with the runner "${runner}", whose token this is.`);
      const part = await partOf(db, job.seq, params.part);
      if (part) return part;
      const files = [...(job.payload.attachments ?? []), ...(job.work?.artifacts ?? [])];
      const file = files.find(({ parts }) => parts.includes(params.part));
      throw problem(
        'not_found',
        file
          ? `The file ${quoted(file.name)} of job ${id} has expired: files are kept as long as logs (the setting logDays).`
          : `No file of job ${id} has the part ${quoted(params.part)}.`,
      );
    },
  ),
];
