import { shellWord } from '../../../protocol/text.ts';
import { freeBytes } from '../../../runner/files.ts';
import { advice, type Check, fault, fine } from '../finding.ts';
import { nearestExisting } from '../writable.ts';

/** The log of one job can take tens of megabytes. */
const FULL_MB = 50;
const LOW_MB = 1000;

export const checkDisk: Check = ({ home }) => {
  const folder = nearestExisting(home);
  const freeMb = Math.floor(freeBytes(folder) / 1e6);
  if (freeMb >= LOW_MB) return [fine(`${Math.floor(freeMb / 1000)} GB free`)];
  const detail = `The disk that holds ${folder} has only ${freeMb} MB free.`;
  const fix = `Free some space, or move BIFROST_HOME. To see what Bifrost takes: du -sh ${shellWord(home)}/*`;
  return [(freeMb < FULL_MB ? fault : advice)(detail, fix)];
};
