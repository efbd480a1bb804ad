import { check } from '../protocol/fields.ts';
import { PlaneVariables } from '../protocol/plane-settings.ts';
import { problem } from '../protocol/problem.ts';

export interface Env extends Partial<Record<keyof PlaneVariables | 'BIFROST_TOKEN', string>> {
  DB: D1Database;
  COORDINATOR: DurableObjectNamespace;
}

export function variablesOf(env: Env): PlaneVariables {
  const set = Object.entries(env).filter(([, value]) => value !== '');
  const checked = check(PlaneVariables, Object.fromEntries(set), 'The environment');
  if (checked.errors) throw problem('not_configured', `The plane's variable ${checked.errors[0]?.message}`);
  return checked.value;
}
