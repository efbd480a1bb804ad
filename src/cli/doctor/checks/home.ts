import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../protocol/text.ts';
import { connectionFile, loginFile } from '../../connection.ts';
import { joinedFile } from '../../daemon/joined.ts';
import { type Check, fault, fine, orFine } from '../finding.ts';
import { openToOthers } from '../private-file.ts';
import { nearestExisting, writeFault } from '../writable.ts';

export const checkHome: Check = ({ home }) => {
  // A start with sudo leaves folders that belong to root inside a home that does not.
  const inner = ['data', 'runners', 'workspace'].map((name) => join(home, name)).filter(existsSync);
  for (const folder of [nearestExisting(home), ...inner]) {
    const code = writeFault(folder);
    if (!code) continue;
    const own =
      code === 'EACCES' && folder.startsWith(home) ? `, or run: sudo chown -R "$USER" ${shellWord(home)}` : '.';
    return [
      fault(`Cannot write in ${folder} (${code}).`, `Set BIFROST_HOME to a folder that this user can write${own}`),
    ];
  }
  if (!existsSync(home)) return [fine(`${home} will be created at the first start.`)];
  const tokenFiles = [join(home, 'token'), connectionFile(home), loginFile(home), joinedFile(home)];
  return orFine(
    [...tokenFiles.flatMap((file) => openToOthers(file, 'a token')), ...openToOthers(join(home, 'data'), 'the jobs')],
    home,
  );
};
