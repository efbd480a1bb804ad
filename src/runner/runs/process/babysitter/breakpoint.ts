// A breakpoint in Babysitter's form: what a person is shown, and the verdict that the process gets.
import { isPlainObject } from '../../../../protocol/fields.ts';
import { RUN_LIMITS } from '../../../../protocol/runs/limits.ts';
import { cutMiddle, jsonBytes } from '../../../../protocol/text.ts';
import type { StepResult } from '../messages.ts';
import { failureOf } from '../steps.ts';
import type { Fields } from './sdk.ts';

const CUT_CONTEXT_CHARS = 50_000;

/** These are for Babysitter's driver, and tell a person nothing. */
const NOT_SHOWN = ['kind', 'io', 'labels', 'label', 'breakpoint', 'breakpointId', 'expert', 'tags', 'strategy'];
/** The first of these that has text is the question. */
const ASKING = ['question', 'message', 'prompt', 'description'];

export function breakpointRequest({ title, context, ...fields }: Fields) {
  const asking = ASKING.find((name) => typeof fields[name] === 'string');
  const question = asking && fields[asking];
  const others = Object.entries(fields).filter(
    ([name, value]) => value != null && name !== asking && !NOT_SHOWN.includes(name),
  );
  const shown = others.length > 0 ? { ...Object.fromEntries(others), context } : context;
  const text = [title, question].filter(Boolean).join('\n\n').trim();
  const isTooLarge = jsonBytes(shown ?? null) > RUN_LIMITS.valueBytes;
  return {
    question: cutMiddle(text || 'Go on?', RUN_LIMITS.questionChars),
    context: isTooLarge ? cutMiddle(JSON.stringify(shown), CUT_CONTEXT_CHARS) : shown,
    returnsRejection: true,
  };
}

/** Processes look for the person's words in `response` or in `feedback`, so both have them. */
export function verdictOf(result: StepResult & { by?: string }): Fields {
  const { status, value, posted, by } = result;
  if (!posted) throw failureOf(result);
  const given = isPlainObject(value) ? value : {};
  const words = given.response ?? given.feedback ?? (typeof value === 'string' ? value : undefined);
  return { respondedBy: by, response: words, feedback: words, ...given, approved: status === 'ok' };
}
