import { resolve } from 'node:path';
import { z } from 'zod';
import { quoted } from '../../protocol/fields.ts';
import { filesText } from '../../protocol/file-rules.ts';
import { isInside } from '../../protocol/folders.ts';
import { shortId } from '../../protocol/text.ts';
import { realPathOrSame } from '../../runner/files.ts';
import { isPrivate } from '../../runner/workspace/roots.ts';
import { environmentWith, homeOf } from '../machine-settings.ts';
import { bounded } from './job-summary.ts';
import { id, READS, text, tool } from './tool.ts';

const ARTIFACT_CHARS = 40_000;

/** This server is not confined as its agent is, so it must not read for the agent what that may not. */
export function attachablePath(typed: string): string {
  const [path, folder] = [realPathOrSame(resolve(typed)), realPathOrSame('.')];
  const isOurs = isPrivate(path, homeOf(environmentWith({}))) || /\/\.env$/.test(path);
  if (isOurs) throw new Error(`${quoted(typed)} may hold a token, and cannot be attached.`);
  if (!isInside(path, folder)) throw new Error(`${quoted(typed)} is outside ${folder}. Copy it there to attach it.`);
  return path;
}

export const readArtifact = tool({
  description: "Read a text file that a job has handed in. The job's result lists its artifacts.",
  inputSchema: z.strictObject({ id, name: text("The artifact's name.") }),
  annotations: READS,
  async run({ jobs, files }, { id, name }) {
    const job = await jobs.get(id);
    const file = job.artifacts?.find((each) => each.name === name);
    if (!file)
      throw new Error(`The job has no artifact ${quoted(name)}. It has: ${filesText(job.artifacts) || 'none'}`);
    const content = await files.download(job.id, file);
    if (content.includes(0))
      throw new Error(`${name} is no text. To save it, run: bifrost artifacts ${shortId(job.id)} --out DIR`);
    return { name, bytes: file.bytes, text: bounded(new TextDecoder().decode(content), ARTIFACT_CHARS) ?? '' };
  },
});
