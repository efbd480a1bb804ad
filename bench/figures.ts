/** Milliseconds on a clock that all processes of the machine share. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

export const median = (values: number[]) => percentile(values, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const start = now();
  await work();
  return now() - start;
}

/** The results of `count` calls, one after another. */
export async function repeat<Value>(count: number, work: (index: number) => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  for (let index = 0; index < count; index++) values.push(await work(index));
  return values;
}

export const rounded = (value: number) => Number(value.toPrecision(3));

export const verdict = (measure: string, isMet: boolean) => console.log(`${isMet ? 'met   ' : 'MISSED'}  ${measure}`);
