import { check } from '../protocol/fields.ts';
import { PlaneVariables } from '../protocol/plane-settings.ts';

/** The Worker's variables that are set, checked here so that a bad one stops the start and not each request. */
export function planeVariables(environment: Record<string, string | undefined>): Record<string, string> {
  const given = Object.keys(PlaneVariables.shape).flatMap((name) => {
    const value = environment[name]?.trim();
    return value ? [[name, value] as const] : [];
  });
  const variables = Object.fromEntries(given);
  const { errors } = check(PlaneVariables, variables, 'The environment');
  if (errors) throw new Error(errors.map(({ message }) => message).join(' '));
  return variables;
}
