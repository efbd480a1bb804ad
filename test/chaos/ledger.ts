// The record that the fake agents keep, apart from Bifrost. All of them append to one file, so the order of its
// entries is the order of events, and no clock is involved.
//
//   start EXECUTION JOB RUNNER#LIFE fresh|SESSION JOB_ID free|confined
//   writing EXECUTION N         before line N goes to the pipe
//   wrote EXECUTION N           after
//   told EXECUTION ANSWER       it has read a person's answer
//   allowed EXECUTION           it may run the command that it asked for
//   end EXECUTION done|fail|limit|asks MESSAGE…   before the result goes to the pipe, with all that its session holds
//   checked TREE                by a job's check, with git's name for the files that it saw
//   kill RUNNER#LIFE            by the run itself, before a kill -9

export interface Execution {
  id: string;
  job: string;
  /** The plane's id for the job, as the agent was told it. */
  jobId: string;
  runner: string;
  /** One process of that runner. */
  life: string;
  /** The execution that began it. */
  session: string;
  /** It could not see a file in its user's home. */
  isConfined: boolean;
  /** The places of its first and last entries. */
  first: number;
  last: number;
  /** The last line that it set out to write, and the last that it is known to have written. */
  writing: number;
  wrote: number;
  ending?: string;
  /** Those in its session when it ended, in order. */
  messages: string[];
  answers: string[];
  timesAllowed: number;
}

export interface Ledger {
  /** In the order of their starts. */
  executions: Execution[];
  killedLives: Set<string>;
  checkedTrees: Set<string>;
}

export function parseLedger(text: string): Ledger {
  const executions = new Map<string, Execution>();
  const [killedLives, checkedTrees] = [new Set<string>(), new Set<string>()];
  for (const [place, entry] of text.split('\n').slice(0, -1).entries()) {
    const [kind, id, ...values] = entry.split(' ');
    const known = executions.get(id);
    if (known) known.last = place;
    if (kind === 'kill') killedLives.add(id);
    else if (kind === 'checked') checkedTrees.add(id);
    else if (kind === 'start' && !known && values.length === 5) {
      const [job, life, origin, jobId, reach] = values;
      executions.set(id, {
        ...{ id, job, jobId, life, runner: life.split('#')[0], session: origin === 'fresh' ? id : origin },
        ...{ isConfined: reach === 'confined', first: place, last: place, writing: 0, wrote: 0 },
        ...{ messages: [], answers: [], timesAllowed: 0 },
      });
    } else if (known && kind === 'end') Object.assign(known, { ending: values[0], messages: values.slice(1) });
    else if (known && (kind === 'writing' || kind === 'wrote')) known[kind] = Number(values[0]);
    else if (known && kind === 'told') known.answers.push(values[0]);
    else if (known && kind === 'allowed') known.timesAllowed++;
    else throw new Error(`Entry ${place + 1} of the ledger makes no sense: ${JSON.stringify(entry)}`);
  }
  return { executions: [...executions.values()], killedLives, checkedTrees };
}

/** The agents' lines in a job's log or output, in order. */
export const linesIn = (text: string): { execution: string; line: number }[] =>
  [...text.matchAll(/<([\w-]+):(\d+)>/g)].map(([, execution, line]) => ({ execution, line: Number(line) }));
