import { planeVariables } from '../../../local/variables.ts';
import { errorMessage } from '../../../runner/errors.ts';
import { parseSettings } from '../../../runner/settings.ts';
import { misspeltNames } from '../../daemon/setting-slips.ts';
import { addressOf, type Environment } from '../../machine-settings.ts';
import { advice, type Check, fault, orFine } from '../finding.ts';

const READERS = [addressOf, planeVariables, (settings: Environment) => parseSettings(settings, false)];

export const checkSettings: Check = ({ settings, envFile }) => {
  const refusals = READERS.flatMap((read) => {
    try {
      read(settings);
      return [];
    } catch (error) {
      return fault(errorMessage(error), `Correct it in the environment or in ${envFile}.`);
    }
  });
  return orFine(
    [...refusals, ...misspeltNames(settings).map(({ detail, fix }) => advice(detail, fix))],
    'All are valid.',
  );
};
