import semver from 'semver';
import { isLoopbackUrl } from '../../../local/address.ts';
import { VERSION } from '../../../protocol/version.ts';
import { deployCommandFor } from '../../deploy/command-line.ts';
import { type Check, orFine } from '../finding.ts';

/** Releases of one major version work together, though a job goes only to a runner that has all it asks for. */
export const checkVersions: Check = ({ plane: { client, health, runners = [] } }) => {
  if (!client || !health) return [];
  const upgradePlane = isLoopbackUrl(client.url)
    ? 'Start it again: bifrost up'
    : `Upgrade it: ${deployCommandFor(client.url)}`;
  const parts = [
    { part: 'This command', version: VERSION, fix: 'Install the newer Bifrost here.' },
    { part: 'The plane', version: health.version, fix: upgradePlane },
    ...runners
      .filter(({ online }) => online)
      .map(({ name, version }) => ({
        part: `The runner ${name}`,
        version,
        fix: 'Install the newer Bifrost on its machine, and start it again.',
      })),
  ].flatMap(({ version, ...rest }) => (version && semver.valid(version) ? { ...rest, version } : []));
  const [newest = VERSION] = semver.rsort(parts.map(({ version }) => version));
  const behind = parts
    .filter(({ version }) => semver.lt(version, newest))
    .map(({ part, version, fix }) => ({
      ok: semver.major(version) === semver.major(newest),
      detail: `${part} is at ${version}, behind ${newest}.`,
      fix,
    }));
  return orFine(behind, `All are at ${newest}.`);
};
