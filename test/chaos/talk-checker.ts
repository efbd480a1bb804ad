// Holds what a person said and answered against what the agents' sessions got.
import type { Execution } from './ledger.ts';
import { groupBy, type Violation } from './rules.ts';

export interface SpokenTo {
  job: string;
  /** The messages that the plane acknowledged, in order. */
  sent: string[];
  refused: string[];
  /** What the plane lists in the end. */
  listed: { text: string; deliveredAt: string | null }[];
}

export interface GivenAnswer {
  job: string;
  questionId: string;
  text: string;
  /** It allows a command once. */
  permits: boolean;
  isAccepted: boolean;
}

export interface TalkEvidence {
  spokenTo: SpokenTo[];
  answers: GivenAnswer[];
}

/** A new session must be told all messages, so the last one has each. Only a failure may leave some, and says which. */
function* messageFaults({ job, sent, listed }: SpokenTo, latest?: Execution): Generator<Violation> {
  const held = latest?.messages ?? [];
  const texts = listed.map(({ text }) => text);
  const fault = (rule: Violation['rule'], what: string): Violation => ({ rule, detail: `${job}: ${what}` });
  for (const [where, list] of Object.entries({ 'the plane': texts, 'its session': held })) {
    const once = [...new Set(list)];
    if (once.length < list.length) yield fault('messageRepeated', `${where} has ${list}`);
    if (String(once) !== String(sent.filter((text) => once.includes(text))))
      yield fault('messageMisplaced', `${where} has ${list}, of ${sent}`);
  }
  if (latest?.ending !== 'done' && latest?.ending !== 'fail') return;
  for (const text of sent) {
    const kept = listed.find((message) => message.text === text);
    const isOwed = latest.ending === 'done' || kept?.deliveredAt;
    if (!kept || (isOwed && !(kept.deliveredAt && held.includes(text))))
      yield fault('messageLost', `${text} is ${kept?.deliveredAt ? '' : 'not '}delivered, and its session has ${held}`);
  }
}

function judgeAnswers(job: string, given: GivenAnswer[], executions: Execution[], cutOff: Set<Execution>) {
  const violations: Violation[] = [];
  const flag = (rule: Violation['rule'], what: string) => violations.push({ rule, detail: `${job}: ${what}` });
  const accepted = given.filter(({ isAccepted }) => isAccepted);
  const told = new Set(executions.flatMap(({ answers }) => answers));
  for (const [questionId, rivals] of groupBy(accepted, ({ questionId }) => questionId))
    if (rivals.length > 1) flag('answerDoubled', `${questionId} took ${rivals.map(({ text }) => text)}`);
  for (const text of told)
    if (!accepted.some((answer) => answer.text === text)) flag('answerDoubled', `it was told ${text}`);

  // A new session does the work anew, so what was allowed in a lost one may be done once more.
  const timesAllowed = (some: Execution[]) => some.reduce((sum, each) => sum + each.timesAllowed, 0);
  const permits = accepted.filter(({ permits }) => permits).length;
  for (const [session, its] of groupBy(executions, ({ session }) => session))
    if (timesAllowed(its) > permits) flag('unpermitted', `${session} ran it ${timesAllowed(its)} times of ${permits}`);

  // A permission that reaches a waiting agent carries no text.
  const untold = accepted.filter(({ text }) => !told.has(text));
  const unseen = untold.length - Math.min(untold.filter(({ permits }) => permits).length, timesAllowed(executions));
  const excused = Math.min(unseen, executions.filter((each) => cutOff.has(each) && !each.ending).length);
  if (unseen > excused) flag('answerLost', `it never got ${unseen} of ${untold.map(({ text }) => text)}`);
  return { violations, excused };
}

export function checkTalk(
  { spokenTo, answers }: TalkEvidence,
  executionsOf: Map<string, Execution[]>,
  cutOff: Set<Execution>,
) {
  const answersTo = groupBy(answers, ({ job }) => job);
  const judged = [...new Set([...executionsOf.keys(), ...answersTo.keys()])].map((job) =>
    judgeAnswers(job, answersTo.get(job) ?? [], executionsOf.get(job) ?? [], cutOff),
  );
  const accepted = answers.filter(({ isAccepted }) => isAccepted).length;
  return {
    violations: [
      ...spokenTo.flatMap((each) => [...messageFaults(each, executionsOf.get(each.job)?.at(-1))]),
      ...judged.flatMap(({ violations }) => violations),
    ],
    counts: {
      messages: spokenTo.flatMap(({ sent }) => sent).length,
      messagesRefused: spokenTo.flatMap(({ refused }) => refused).length,
      answers: accepted,
      answersRefused: answers.length - accepted,
      answersCutOff: judged.reduce((sum, { excused }) => sum + excused, 0),
    },
  };
}
