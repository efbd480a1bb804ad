import { distance } from 'fastest-levenshtein';
import { planeVariables } from '../../../local/variables.ts';
import { ofEveryAdapter } from '../../../runner/agents/adapters.ts';
import { errorMessage } from '../../../runner/errors.ts';
import { parseSettings } from '../../../runner/settings.ts';
import { addressOf, type Environment } from '../../machine-settings.ts';
import { advice, type Check, type Finding, fault, orFine } from '../finding.ts';
import { SETTING_NAMES } from '../setting-names.ts';

const READERS = [addressOf, planeVariables, (settings: Environment) => parseSettings(settings, false)];

function misspelling(typed: string): Finding[] {
  if (SETTING_NAMES.includes(typed)) return [];
  const meant = [...SETTING_NAMES, ...ofEveryAdapter(({ variables }) => variables.ownKeys)].find(
    (name) => distance(name, typed.toUpperCase()) <= 1,
  );
  return meant && meant !== typed ? [advice(`${typed} is set, but nothing reads it.`, `Rename it to ${meant}.`)] : [];
}

export const checkSettings: Check = ({ settings, envFile }) => {
  const refusals = READERS.flatMap((read) => {
    try {
      read(settings);
      return [];
    } catch (error) {
      return fault(errorMessage(error), `Correct it in the environment or in ${envFile}.`);
    }
  });
  return orFine([...refusals, ...Object.keys(settings).flatMap(misspelling)], 'All are valid.');
};
