import { parse } from 'dotenv';
import { isApiKey, readEnvFile } from '../../../runner/env-file.ts';
import { readOptionalText } from '../../../runner/files.ts';
import { advice, type Check, fault, fine, orFine } from '../finding.ts';
import { exposure } from '../private-file.ts';
import { SETTING_NAMES } from '../setting-names.ts';

const isOurs = (name: string) => SETTING_NAMES.includes(name) || isApiKey(name);

/** No finding quotes a value, since any of them may be a secret. */
export const checkEnvFile: Check = ({ envFile, environment }) => {
  const text = readOptionalText(envFile);
  if (text === undefined) return [fine(`There is no ${envFile}, and none is needed.`)];
  const variables = readEnvFile(envFile);
  const names = Object.keys(variables).filter(isOurs);

  const unread = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const name = /^\s*(?:(?:export|set)\s+|\$env:)?(\w+)/.exec(line)?.[1] ?? '';
    if (!isOurs(name) || name in parse(line)) return [];
    return fault(
      `Line ${index + 1} of ${envFile} is not an assignment, so it is ignored.`,
      `Write it as ${name}=VALUE`,
    );
  });
  const curly = names
    .filter((name) => /^[“”‘’]/.test(variables[name] ?? ''))
    .map((name) => fault(`${name} in ${envFile} is in curly quotes, which count as part of it.`, 'Take them out.'));
  const overridden = names
    .filter((name) => environment[name] && environment[name] !== variables[name])
    .map((name) =>
      advice(`${name} in ${envFile} is overridden by the environment.`, `To use the file's: unset ${name}`),
    );
  const hasSecret = names.some((name) => name === 'BIFROST_TOKEN' || isApiKey(name));

  const findings = [...unread, ...curly, ...overridden, ...(hasSecret ? exposure(envFile, 'a secret') : [])];
  return orFine(findings, `${envFile} sets ${names.join(', ') || "nothing of Bifrost's"}.`);
};
