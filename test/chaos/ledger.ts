// The record that the fake agents keep, apart from Bifrost. All of them append to one file, so the order of its
// entries is the order of events, and no clock is involved.
//
//   start EXECUTION JOB RUNNER#LIFE fresh|resumed
//   writing EXECUTION N              before line N goes to the pipe
//   wrote EXECUTION N                after
//   end EXECUTION done|fail|limit    before the result goes to the pipe
//   kill RUNNER#LIFE                 by the run itself, before a kill -9

export interface Execution {
  id: string;
  job: string;
  runner: string;
  /** One process of that runner. */
  life: string;
  isResumed: boolean;
  /** The places of its first and last entries. */
  first: number;
  last: number;
  /** The last line that it set out to write, and the last that it is known to have written. */
  writing: number;
  wrote: number;
  ending?: string;
}

export interface Ledger {
  /** In the order of their starts. */
  executions: Execution[];
  killedLives: Set<string>;
}

export function parseLedger(text: string): Ledger {
  const executions = new Map<string, Execution>();
  const killedLives = new Set<string>();
  for (const [place, entry] of text.split('\n').slice(0, -1).entries()) {
    const [kind, id, ...values] = entry.split(' ');
    const known = executions.get(id);
    if (kind === 'kill') killedLives.add(id);
    else if (kind === 'start' && !known && values.length === 3) {
      const [job, life, origin] = values;
      const who = { id, job, life, runner: life.split('#')[0], isResumed: origin === 'resumed' };
      executions.set(id, { ...who, first: place, last: place, writing: 0, wrote: 0 });
    } else if (known && kind === 'end') Object.assign(known, { last: place, ending: values[0] });
    else if (known && (kind === 'writing' || kind === 'wrote'))
      Object.assign(known, { last: place, [kind]: +values[0] });
    else throw new Error(`Entry ${place + 1} of the ledger makes no sense: ${JSON.stringify(entry)}`);
  }
  return { executions: [...executions.values()], killedLives };
}

/** The agents' lines in a job's log or output, in order. */
export const linesIn = (text: string): { execution: string; line: number }[] =>
  [...text.matchAll(/<([\w-]+):(\d+)>/g)].map(([, execution, line]) => ({ execution, line: Number(line) }));
