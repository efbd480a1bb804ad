import { existsSync } from 'node:fs';
import { AGENT_CLIS } from '../../../protocol/backends.ts';
import { endsAtLogout, serviceRecord } from '../../service/record.ts';
import { ENABLE_LINGER } from '../../service/systemd.ts';
import { type Check, fault, orFine } from '../finding.ts';

export const checkService: Check = ({ home }) => {
  const record = serviceRecord(home);
  if (!record || !existsSync(record.file)) return [];
  const { manager, file, mode, node, program, folder, variables } = record;
  const clis = Object.values(AGENT_CLIS).flatMap(({ pathVariable }) => variables[pathVariable] ?? []);
  const again = `Write it again, with the options that it had: bifrost service ${mode} --manager ${manager}`;
  const findings = [node, program, folder, ...new Set(clis)]
    .filter((path) => !existsSync(path))
    .map((path) => fault(`${file} names ${path}, which is gone.`, again));
  if (endsAtLogout(manager)) findings.push(fault('systemd stops the service when you log out.', ENABLE_LINGER));
  return orFine(findings, file);
};
