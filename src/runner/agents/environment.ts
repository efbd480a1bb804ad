// Which of the runner's variables a child gets.
import { delimiter } from 'node:path';
import { adapterOf, ofEveryAdapter } from './adapters.ts';
import type { Agent, Environment, TurnRequest } from './turn.ts';

const SET_BY_NPM = /^(npm_\w+|INIT_CWD|NODE|COLOR)$/;

export const passedNames = (environment: Environment) =>
  (environment.BIFROST_PASS_ENV ?? '').toUpperCase().split(/[\s,;]+/);

/** `npm start` puts Bifrost's own tools ahead of the user's PATH, with node-gyp's folder last. */
function pathWithoutNpm(path: string): string {
  const folders = path.split(delimiter);
  return folders.slice(folders.findLastIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
}

export function childEnvironment({
  backend,
  added,
  environment,
  folder,
  extraVariables,
  attachmentsFolder,
}: Agent & Pick<TurnRequest, 'environment' | 'folder' | 'extraVariables' | 'attachmentsFolder'>): Record<
  string,
  string
> {
  const passed = passedNames(environment);
  const underNpm = environment.npm_execpath !== undefined || environment.npm_lifecycle_event !== undefined;
  const ownKeys = backend === 'shell' ? [] : (added?.keys ?? adapterOf({ backend }).variables.ownKeys);
  const keys = ofEveryAdapter(({ variables }) => [...variables.meteredKeys, ...variables.ownKeys]).filter(
    (name) => !ownKeys.includes(name),
  );
  const markers = ofEveryAdapter(({ variables }) => variables.withheld);
  const isWithheld = (name: string) =>
    name.startsWith('BIFROST_') ||
    keys.includes(name) ||
    markers.some((form) => form.test(name)) ||
    (underNpm && SET_BY_NPM.test(name));

  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(environment)) {
    if (value === undefined || name === 'BIFROST_TOKEN') continue;
    if (!isWithheld(name) || passed.includes(name.toUpperCase())) variables[name] = value;
  }
  if (underNpm && variables.PATH) variables.PATH = pathWithoutNpm(variables.PATH);
  if (attachmentsFolder) variables.BIFROST_ATTACHMENTS = attachmentsFolder;
  return { ...variables, PWD: folder, ...extraVariables };
}

/** The keys that are set for this backend, but that it does not get. */
export const withheldKeys = (agent: Agent, environment: Environment): string[] =>
  adapterOf(agent).variables.meteredKeys.filter(
    (name) => environment[name] && !passedNames(environment).includes(name),
  );
