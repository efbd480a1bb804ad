// Jobs saved as JSON or YAML, in any of the forms that people write a list of tasks in.
import { type Document, isMap, isNode, isScalar, isSeq, type Pair, type YAMLMap } from 'yaml';
import { nearMiss, quoted } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { UsageError } from '../exit.ts';
import { jobFromFlat, pathOf, unknownField } from './flat-fields.ts';
import { type Fields, isFields, overlay } from './overlay.ts';
import { YamlSource } from './yaml-source.ts';

export interface JobFile {
  /** In the API's shape, with their defaults. The plane checks the values. */
  jobs: Fields[];
  isList: boolean;
  /** The line of a field such as `payload.backend` in the job at `index`, or of the nearest thing that holds it. */
  lineOf(index: number, field: string): number;
}

/** Where a task is written. In a map by name, `key` is its name. */
interface Place {
  key?: unknown;
  value: unknown;
}

interface Task {
  job: Fields;
  line: number;
  /** By each field's path in the job. */
  lines: Map<string, number>;
}

/** Anything shorter is far likelier a misspelt name, and could match some job's id by chance. */
const JOB_ID = /^[0-9a-f]{8,16}$/i;

const keyOf = ({ key }: Pair) => String(key).trim().toLowerCase();
const isBlank = (node: unknown) => !isNode(node) || (isScalar(node) && node.value === null);

/** A task may well be called `setup` or `verify`, but then it is a map. */
const isField = (pair: Pair) => keyOf(pair) === 'payload' || (pathOf(keyOf(pair)) !== undefined && !isMap(pair.value));

function placesIn(list: unknown, source: YamlSource): Place[] {
  if (isMap(list)) {
    const field = list.items.find(isField);
    if (!field) return list.items;
    const advice = 'Put it in a task or under defaults. If it is the name of a task, write prompt: under it.';
    throw source.fault(source.lineOf(field.key), `${field.key} is a field, where a task should be. ${advice}`);
  }
  // YAML takes a list with other bullets, or JSON after a comment, for one long text, which would become a prompt.
  if (isScalar(list) && list.type === 'PLAIN' && !isBlank(list)) {
    throw source.syntaxFault(source.lineOf(list), 'Each task of a list starts with a dash and a space');
  }
  if (!isSeq(list)) return [{ value: list }];
  return list.items.map((value) => {
    const [only, other] = isMap(value) ? value.items : [];
    return only && !other && isMap(only.value) && !isField(only) ? only : { value };
  });
}

/** Finds the tasks and the defaults of a document. Keys that start with `x-` are there to hold anchors. */
function layoutOf(top: unknown, source: YamlSource): { places: Place[]; defaults?: unknown; isList: boolean } {
  if (!isMap(top)) return { places: placesIn(top, source), isList: isSeq(top) };
  const defaults = top.items.find((pair) => keyOf(pair) === 'defaults')?.value;
  const pairs = top.items.filter((pair) => !/^(defaults$|x-)/.test(keyOf(pair)));
  const list = pairs.find((pair) => /^(tasks|jobs)$/.test(keyOf(pair)));
  const stray = list && pairs.find((pair) => pair !== list);
  if (stray) {
    const advice = pathOf(keyOf(stray)) ? ' Put it under defaults.' : nearMiss(keyOf(stray), ['defaults']);
    throw source.fault(
      source.lineOf(stray.key),
      `Only defaults can stand beside ${keyOf(list)}, not ${quoted(String(stray.key))}.${advice}`,
    );
  }
  if (list) return { places: placesIn(list.value, source), defaults, isList: true };
  const isByName = pairs.every((pair) => isMap(pair.value) && !isField(pair));
  return isByName ? { places: pairs, defaults, isList: true } : { places: [{ value: top }], isList: false };
}

function* linesWithin(node: unknown, path: string, source: YamlSource): Generator<[string, number]> {
  const inner = isSeq(node) ? node.items.map((value) => ({ key: value, value })) : isMap(node) ? node.items : [];
  for (const [index, { key, value }] of inner.entries()) {
    const step = `${path}.${isSeq(node) ? index : key}`;
    yield [step, source.lineOf(key)];
    yield* linesWithin(value, step, source);
  }
}

function fieldLines({ items }: YAMLMap, source: YamlSource): Map<string, number> {
  const lines = new Map<string, number>();
  for (const { key, value } of items) {
    const path = pathOf(String(key));
    if (!path) continue;
    if (lines.has(path))
      throw source.fault(source.lineOf(key), `${key} says again what line ${lines.get(path)} says. Keep one.`);
    for (const [step, line] of [[path, source.lineOf(key)] as const, ...linesWithin(value, path, source)])
      lines.set(step, line);
  }
  return lines;
}

function readTask({ key, value }: Place, document: Document, source: YamlSource): Task {
  const line = source.lineOf(key ?? value);
  const written = source.plain(value, document) ?? {};
  const flat = typeof written === 'string' ? { prompt: written } : written;
  if (!isFields(flat)) throw source.fault(line, `A task is a prompt, or a map of fields, not ${quoted(flat)}.`);
  const unknown = Object.keys(flat).find((name) => !pathOf(name));
  if (unknown !== undefined) {
    const pair = isMap(value) ? value.items.find((each) => String(each.key) === unknown) : undefined;
    throw source.fault(pair ? source.lineOf(pair.key) : line, unknownField(unknown));
  }
  const lines = isMap(value) ? fieldLines(value, source) : new Map();
  const job = jobFromFlat(flat);
  if (key === undefined) return { job, line, lines };
  if (job.name !== undefined && job.name !== String(key)) {
    throw source.fault(
      lines.get('name') ?? line,
      `The task is named ${quoted(String(key))} already. For a longer text, use title.`,
    );
  }
  return { job: { name: String(key), ...job }, line, lines };
}

function withDefaults(task: Task, defaults: Task): Task {
  // A task that names its own place drops what of the defaults' place cannot go with it.
  const { cwd, project, repo } = (task.job.payload ?? {}) as Fields;
  const dropped = {
    ...((project ?? repo) !== undefined && { cwd: undefined }),
    ...(repo !== undefined && { project: undefined }),
    ...((cwd ?? project) !== undefined && { repo: undefined }),
  };
  const usual = overlay(defaults.job, { payload: dropped });
  return { ...task, job: overlay(usual, task.job), lines: new Map([...defaults.lines, ...task.lines]) };
}

function lineIn({ line, lines }: Task, field: string): number {
  const steps = field.match(/[^.[\]]+/g) ?? [];
  const holders = steps.map((_, dropped) => steps.slice(0, steps.length - dropped).join('.'));
  return holders.map((path) => lines.get(path)).find(Boolean) ?? line;
}

function refuseUnknownNames(tasks: Task[], source: YamlSource): void {
  const names = new Set(tasks.flatMap(({ job }) => (typeof job.name === 'string' ? job.name.trim() : [])));
  for (const task of tasks) {
    for (const [index, name] of [task.job.after].flat().entries()) {
      if (typeof name !== 'string' || names.has(name) || JOB_ID.test(name)) continue;
      const hint = names.size > 0 ? nearMiss(name, [...names]) : '';
      const message = `after has ${quoted(name)}, which is neither a name in this file nor a job's id.${hint}`;
      throw source.fault(lineIn(task, `after.${index}`), message);
    }
  }
}

export function parseJobFile(text: string, name: string): JobFile {
  const source = new YamlSource(text, name);
  const tasks: Task[] = [];
  let hasList = false;
  for (const document of source.documents()) {
    const { places, defaults, isList } = layoutOf(document.contents, source);
    hasList ||= isList;
    if (!isBlank(defaults) && isScalar(defaults))
      throw source.fault(source.lineOf(defaults), 'defaults is a map of fields.');
    const usual = readTask({ value: defaults }, document, source);
    for (const place of places.filter(({ key, value }) => key !== undefined || !isBlank(value))) {
      if (tasks.length === LIMITS.jobsPerRequest) {
        throw source.fault(source.lineOf(place.value), `A file can hold ${LIMITS.jobsPerRequest} jobs. Split it here.`);
      }
      tasks.push(withDefaults(readTask(place, document, source), usual));
    }
  }
  if (tasks.length === 0)
    throw new UsageError(`${name} holds no job. The shortest is a line such as: - Fix the flaky test`);
  refuseUnknownNames(tasks, source);
  return {
    jobs: tasks.map(({ job }) => job),
    isList: hasList || tasks.length > 1,
    lineOf: (index, field) => (tasks[index] ? lineIn(tasks[index], field) : 1),
  };
}
