// The stories of a prd.json that do not pass yet.
import { isMap, isSeq } from 'yaml';
import { Name, quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { cutEnd, squeezed } from '../../protocol/text.ts';
import { yesOrNo } from '../input/typed-words.ts';
import type { OpenItem } from './checklist.ts';
import { type Fields, isFields } from './overlay.ts';
import { YamlSource } from './yaml-source.ts';

const asText = (value: unknown) => (typeof value === 'string' ? value.trim() : JSON.stringify(value));

/** Such as `Acceptance criteria` for `acceptanceCriteria`. */
const headingOf = (field: string) =>
  field
    .replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/^./, (first) => first.toUpperCase());

const nameOf = (id: unknown) => Name.safeParse(asText(id ?? '')).data;

const dependenciesOf = (story: Fields): string[] =>
  Object.entries(story)
    .flatMap(([field, ids]) => (/^depend(son|encies)$/.test(squeezed(field)) ? ids : []))
    .flatMap((id) => nameOf(id) ?? []);

/** Every field that is not for ordering goes into the prompt, whatever the tool that wrote the file calls it. */
function jobOf({ id, title, description, priority: _priority, passes: _passes, ...more }: Fields): Fields {
  const sections = Object.entries(more).flatMap(([field, value]) => {
    const lines = Array.isArray(value) ? value.map((entry) => `- ${asText(entry)}`).join('\n') : asText(value ?? '');
    return lines ? `${headingOf(field)}:\n${lines}` : [];
  });
  const [heading, ...body] = [title, description].flatMap((value) => asText(value ?? '') || []);
  return {
    name: nameOf(id),
    title: heading && cutEnd(heading.split('\n')[0] ?? '', LIMITS.titleChars),
    payload: { prompt: [heading, ...body, ...sections].filter(Boolean).join('\n\n') },
  };
}

/** In the order of their `priority`, where 1 is first, if those are numbers. Undefined for a file of another kind. */
export function parseStories(text: string, name: string): OpenItem[] | undefined {
  if (!/user.?stories|passes/i.test(text)) return undefined;
  const source = new YamlSource(text, name);
  const [document] = source.documents();
  const top = document?.contents;
  const named = isMap(top) && top.items.find(({ key }) => squeezed(String(key)) === 'userstories')?.value;
  const isBareList = isSeq(top) && top.items.some((item) => isMap(item) && item.has('passes'));
  const list = isBareList ? top : named;
  if (!document || !isSeq(list)) return undefined;

  const open = list.items.flatMap((node) => {
    const [written, line] = [source.plain(node, document), source.lineOf(node)];
    if (!isFields(written)) throw source.fault(line, `A story is a map of fields, not ${quoted(written)}.`);
    const story = Object.fromEntries(
      Object.entries(written).map(([field, value]) => [
        field.trim().replace(/^([A-Z][a-z]*|[A-Z]+)$/, (word) => word.toLowerCase()),
        value,
      ]),
    );
    const passes = yesOrNo(story.passes ?? false);
    if (passes === undefined) throw source.fault(line, `passes must be true or false, not ${quoted(story.passes)}.`);
    return passes ? [] : { story, job: jobOf(story), line, rank: Number(story.priority ?? Infinity) };
  });
  const names = new Set(open.map(({ job }) => job.name));
  for (const { story, job } of open) {
    const after = dependenciesOf(story).filter((other) => names.has(other));
    if (after.length > 0) job.after = after;
  }
  return open.some(({ rank }) => Number.isNaN(rank)) ? open : open.sort((a, b) => a.rank - b.rank || 0);
}
