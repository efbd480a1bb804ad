// Judges what the plane says against what Bifrost has no hand in: the agents' ledger, the acknowledgements that its
// clients received, git and the forge. It takes nothing from Bifrost but types.
import type { Job } from '../../src/protocol/job.ts';
import { checkForge, type IssueFate } from './forge-checker.ts';
import { checkLandings, type LandingEvidence } from './landing-checker.ts';
import { type Execution, type Ledger, linesIn, parseLedger } from './ledger.ts';
import { groupBy, type Violation } from './rules.ts';
import { checkTalk, type TalkEvidence } from './talk-checker.ts';

export interface Acknowledgement {
  /** Also the job's title. */
  name: string;
  id: string;
  portable: boolean;
  sandbox?: boolean;
}

type Shown = 'id' | 'title' | 'status' | 'errorKind' | 'runnerName' | 'output' | 'errand';
export type JobRecord = Pick<Job, Shown> & { log: string };

export interface Evidence {
  ledger: string;
  acknowledged: Acknowledgement[];
  /** Every job that the plane has. */
  records: JobRecord[];
  /** Of each runner. */
  slots: number;
  talk: TalkEvidence;
  landings: LandingEvidence;
  issues: IssueFate[];
}

const isFinal = ({ status }: JobRecord) => ['done', 'failed', 'cancelled'].includes(status);

function* overlaps(executions: Execution[]): Generator<Violation> {
  for (const [place, later] of executions.entries()) {
    const earlier = executions.slice(0, place).find(({ last }) => last > later.first);
    if (!earlier) continue;
    yield { rule: 'overlap', detail: `${later.id} began on ${later.life} while ${earlier.id} ran on ${earlier.life}` };
  }
}

/** What is wrong with the result, if it is not the one that the job's last execution gave. */
function resultFault(record: JobRecord, latest?: Execution): string | undefined {
  const { status, errorKind, runnerName, output } = record;
  const ending = status === 'done' ? 'done' : status === 'failed' && errorKind === 'agent' && 'fail';
  if (!latest) return 'no agent ever ran it';
  if (ending !== latest.ending) return `${latest.id} ended with ${latest.ending ?? 'no result'}`;
  if (runnerName !== latest.runner)
    return `it names the runner ${runnerName}, and ${latest.id} ran on ${latest.runner}`;
  const last = linesIn(output ?? '').at(-1);
  if (last?.execution !== latest.id || last.line !== latest.wrote) return `its output does not end as ${latest.id} did`;
}

/**
 * The executions whose last lines may have died in a pipe with their runner. One that ended long before the kill is
 * not among them: if the runner went on to start more agents than it has slots, it has read its pipes since.
 */
function cutOffByKills({ executions, killedLives }: Ledger, slots: number): Set<Execution> {
  const lives = groupBy(executions, ({ life }) => life);
  const isCutOff = ({ life, last }: Execution) =>
    killedLives.has(life) && (lives.get(life)?.at(-slots - 1)?.first ?? -1) < last;
  return new Set(executions.filter(isCutOff));
}

/** `logged` is the numbers of the execution's lines, as they stand in the log. */
function compareLines(execution: Execution, logged: number[], isCutOff: boolean) {
  const violations: Violation[] = [];
  const flag = (rule: Violation['rule'], line: number) =>
    violations.push({ rule, detail: `<${execution.id}:${line}>` });
  const seen = new Set<number>();
  let highest = 0;
  for (const line of logged) {
    if (seen.has(line)) flag('lineRepeated', line);
    else if (line < highest || line > execution.writing) flag('lineMisplaced', line);
    seen.add(line);
    highest = Math.max(highest, line);
  }
  // A kill excuses only the end of the output, never a hole in it.
  const owed = isCutOff ? Math.min(highest, execution.wrote) : execution.wrote;
  for (let line = 1; line <= owed; line++) if (!seen.has(line)) flag('lineLost', line);
  return { violations, owed };
}

/** The plane makes these jobs itself, and the agent names each after its id. */
const mendingsIn = (records: JobRecord[]): Acknowledgement[] =>
  records.flatMap(({ id, errand }) => (errand === 'mending' ? { name: `mend${id}`, id, portable: false } : []));

export function check({ ledger: text, acknowledged, records, slots, ...more }: Evidence) {
  const ledger = parseLedger(text);
  const executionsOf = groupBy(ledger.executions, ({ job }) => job);
  const recordsById = new Map(records.map((record) => [record.id, record]));
  const cutOff = cutOffByKills(ledger, slots);
  const talk = checkTalk(more.talk, executionsOf, cutOff);
  const landings = checkLandings(more.landings, ledger.checkedTrees);
  const forge = checkForge(more.issues, executionsOf);
  const acknowledgedIds = new Set([...acknowledged, ...forge.jobs].map(({ id }) => id));
  const mendings = mendingsIn(records).filter(({ id }) => !acknowledgedIds.has(id));
  const violations: Violation[] = [...talk.violations, ...landings.violations, ...forge.violations];
  const counts = {
    ...talk.counts,
    ...landings.counts,
    issues: more.issues.length,
    mendings: mendings.length,
    confined: ledger.executions.filter(({ isConfined }) => isConfined).length,
    jobs: acknowledged.length,
    portable: acknowledged.filter(({ portable }) => portable).length,
    moved: 0,
    executions: ledger.executions.length,
    resumed: ledger.executions.filter(({ id, session }) => session !== id).length,
    limited: ledger.executions.filter(({ ending }) => ending === 'limit').length,
    cutOff: 0,
    linesChecked: 0,
    linesCutOff: 0,
    linesInDoubt: ledger.executions.filter(({ writing, wrote }) => writing > wrote).length,
  };

  for (const record of records) {
    const { id, title, errand, status } = record;
    if (!errand && !acknowledgedIds.has(id)) violations.push({ rule: 'duplicate', detail: `${title} is also ${id}` });
    if (errand === 'landing' && !isFinal(record)) violations.push({ rule: 'stuck', detail: `${title} is ${status}` });
  }

  for (const { name, id, portable, sandbox } of [...acknowledged, ...forge.jobs, ...mendings]) {
    const flag = (rule: Violation['rule'], what: string) =>
      violations.push({ rule, detail: `${name} (${id}) ${what}` });
    const executions = executionsOf.get(name) ?? [];
    violations.push(...overlaps(executions));
    const runners = new Set(executions.map(({ runner }) => runner));
    if (runners.size > 1) counts.moved++;
    // A job that a limit turns away before its first line has left nothing behind, and may start elsewhere.
    const working = executions.slice(executions.findIndex(({ wrote }) => wrote > 0));
    const homes = new Set(working.map(({ runner }) => runner));
    if (homes.size > 1 && !portable) flag('strayed', `worked on ${[...homes].join(' and ')}`);
    const free = sandbox && executions.find(({ isConfined }) => !isConfined);
    if (free) flag('unconfined', `ran as ${free.id}`);

    const record = recordsById.get(id);
    if (!record || (record.title !== name && !record.errand)) {
      flag('lost', 'is not on the plane');
      continue;
    }
    if (!isFinal(record)) {
      flag('stuck', `is still ${record.status}`);
      continue;
    }
    const fault = resultFault(record, executions.at(-1));
    if (fault) flag('result', `is ${record.errorKind ?? record.status}, but ${fault}`);

    const logged = groupBy(linesIn(record.log), ({ execution }) => execution);
    for (const execution of executions) {
      // The result follows the lines through the pipe, so the execution that gave it has no excuse.
      const isCutOff = cutOff.has(execution) && execution !== executions.at(-1);
      const lines = logged.get(execution.id)?.map(({ line }) => line) ?? [];
      logged.delete(execution.id);
      const compared = compareLines(execution, lines, isCutOff);
      violations.push(...compared.violations);
      counts.cutOff += Number(isCutOff);
      counts.linesChecked += compared.owed;
      counts.linesCutOff += execution.wrote - compared.owed;
    }
    for (const { execution, line } of [...logged.values()].flat()) flag('lineMisplaced', `has <${execution}:${line}>`);
  }
  return { counts, violations };
}

export type Findings = ReturnType<typeof check>;
