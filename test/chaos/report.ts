import type { Findings } from './checker.ts';
import { RULES } from './rules.ts';

const EXAMPLES = 5;

const COUNTS: Record<keyof Findings['counts'], string> = {
  jobs: 'jobs acknowledged',
  portable: '  portable',
  moved: '  moved to another runner',
  executions: 'executions',
  resumed: '  resumed a session',
  limited: '  met a rate limit',
  confined: '  in the sandbox',
  cutOff: '  cut off by the kill of their runner',
  linesChecked: 'output lines checked',
  linesCutOff: 'lines missing from the end of a cut-off execution (excused)',
  linesInDoubt: 'lines whose agent was killed as it wrote them (may be missing)',
  messages: 'messages acknowledged',
  messagesRefused: 'messages refused, since their job had ended',
  answers: 'answers acknowledged',
  answersRefused: 'answers refused, since they came second',
  answersCutOff: 'answers that were on the way to an agent when its runner was killed (excused)',
  landed: 'changes landed',
  discarded: 'changes discarded',
  issues: 'issues taken to a merged pull request',
  mendings: 'conflicts mended by an agent',
};

const table = (title: string, rows: [string, number][]) =>
  [title, ...rows.map(([label, count]) => `${String(count).padStart(8)}  ${label}`)].join('\n');

export function report({ counts, violations }: Findings, done: Record<'faults' | 'messages', Map<string, number>>) {
  const broken = (rule: string) => violations.filter((violation) => violation.rule === rule);
  const withTotal = (tally: Map<string, number>): [string, number][] => [
    ...[...tally].sort(),
    ['in all', [...tally.values()].reduce((sum, count) => sum + count, 0)],
  ];
  const examples = Object.entries(RULES).flatMap(([rule, label]) =>
    broken(rule)
      .slice(0, EXAMPLES)
      .map(({ detail }) => `${label}: ${detail}`),
  );
  return [
    table('Faults', withTotal(done.faults)),
    table('Messages and writes tampered with', withTotal(done.messages)),
    table(
      'Work',
      Object.entries(COUNTS).map(([name, label]) => [label, counts[name]]),
    ),
    table(
      'Violations',
      Object.entries(RULES).map(([rule, label]) => [label, broken(rule).length]),
    ),
    examples.join('\n') || 'Every guarantee held.',
  ].join('\n\n');
}
