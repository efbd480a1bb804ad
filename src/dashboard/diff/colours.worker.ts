// Colours code away from the page's thread, since a long file takes a while.
import { common, createLowlight } from 'lowlight';
import { type HunkTokens, markEdits, tokenize } from 'react-diff-view';
import type { FileDiff } from '../../protocol/patch.ts';
import { hunkDataOf } from './hunks.ts';

/** Minified code would be tens of thousands of elements, and nobody reads it. */
const MAX_LINE_CHARS = 2000;

const lowlight = createLowlight(common);
const refractor = { highlight: (text: string, language: string) => lowlight.highlight(language, text).children };

function tokensOf({ path, hunks }: FileDiff): HunkTokens {
  const ending = path.split(/[./]/).at(-1) ?? '';
  const language = lowlight.registered(ending) ? ending : 'plaintext';
  const tokens: HunkTokens = { old: [], new: [] };
  // Each hunk is coloured as a file of its own, so that a comment which it leaves open does not run on into the next.
  for (const hunk of hunks) {
    if (hunk.lines.some((line) => line.length > MAX_LINE_CHARS)) continue;
    const alone = [hunkDataOf({ ...hunk, oldStart: 1, newStart: 1 })];
    const enhancers = [markEdits(alone)];
    const coloured = tokenize(alone, { highlight: true, refractor, language, enhancers });
    for (const side of ['old', 'new'] as const) {
      for (let line = 0; line < hunk[`${side}Lines`]; line++) {
        tokens[side][hunk[`${side}Start`] - 1 + line] = coloured[side][line] ?? [];
      }
    }
  }
  return tokens;
}

addEventListener('message', ({ data, ports: [answer] }: MessageEvent<FileDiff>) => answer?.postMessage(tokensOf(data)));
