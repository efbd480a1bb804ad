// What writers have said on a pull request, and its agent has not heard.
import type { Remark } from './api/forge-api.ts';
import type { FollowedPull } from './followed-pull.ts';
import { commandIn, isEdited } from './rules.ts';
import { EDITED_COMMAND } from './wording.ts';

/** `goesOn` is for a `/bifrost` with no text. What does not count is noted as handled. */
export async function freshRemarks({ visit, notes, number }: FollowedPull) {
  const commands = (await visit.api.posts(number)).flatMap((post) => {
    const body = commandIn(post);
    return body === undefined ? [] : { key: `post-${post.id}`, author: post.author, body, isEdited: isEdited(post) };
  });
  const all: (Remark & { isEdited?: boolean })[] = [...(await visit.api.remarks(number)), ...commands];
  const handled = new Set(notes.handled);
  const remarks: Remark[] = [];
  let goesOn = false;
  for (const remark of all.filter(({ key }) => !handled.has(key))) {
    const isWriters = await visit.canWrite(remark.author);
    if (isWriters && remark.isEdited) await visit.postOnce(number, remark.key, `**Bifrost:** ${EDITED_COMMAND}`);
    const counts = isWriters && !remark.isEdited;
    if (counts && remark.body) remarks.push(remark);
    else notes.handled.push(remark.key);
    goesOn ||= counts && !remark.body;
  }
  return { remarks, goesOn };
}
