import { isApiKey, readEnvFile } from '../../../runner/env-file.ts';
import { readOptionalText } from '../../../runner/files.ts';
import { faultyLines, isOurs } from '../../daemon/setting-slips.ts';
import { advice, type Check, fault, fine, orFine } from '../finding.ts';
import { openToOthers } from '../private-file.ts';

/** No finding quotes a value, since any of them may be a secret. */
export const checkEnvFile: Check = ({ envFile, environment }) => {
  if (readOptionalText(envFile) === undefined) return [fine(`There is no ${envFile}, and none is needed.`)];
  const variables = readEnvFile(envFile);
  const names = Object.keys(variables).filter(isOurs);
  const faults = faultyLines(envFile).map(({ detail, fix }) => fault(detail, fix));
  const overridden = names
    .filter((name) => environment[name] && environment[name] !== variables[name])
    .map((name) =>
      advice(`${name} in ${envFile} is overridden by the environment.`, `To use the file's: unset ${name}`),
    );
  const hasSecret = names.some((name) => name === 'BIFROST_TOKEN' || isApiKey(name));

  const findings = [...faults, ...overridden, ...(hasSecret ? openToOthers(envFile, 'a secret') : [])];
  return orFine(findings, `${envFile} sets ${names.join(', ') || "nothing of Bifrost's"}.`);
};
