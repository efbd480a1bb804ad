// What `bifrost service` last wrote, so that the doctor can tell when it has gone out of date.
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readOptionalText } from '../../runner/files.ts';
import { type Definition, serviceFolder } from './definition.ts';

export interface ServiceRecord extends Definition {
  manager: string;
  file: string;
}

const recordFile = (home: string) => join(serviceFolder(home), 'record.json');

export const saveServiceRecord = (home: string, record: ServiceRecord): void =>
  writeFileAtomic.sync(recordFile(home), JSON.stringify(record));

export const serviceRecord = (home: string): ServiceRecord | null =>
  JSON.parse(readOptionalText(recordFile(home)) ?? 'null');

/** Unless a user lingers, systemd stops their services at logout, and starts none at boot. */
export const endsAtLogout = (manager: string): boolean =>
  manager === 'systemd' && !existsSync(join('/var/lib/systemd/linger', userInfo().username));
