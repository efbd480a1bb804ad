import type { Client } from '../../client/client.ts';
import { fleetWarnings, type Wanted } from '../../protocol/fleet-warnings.ts';
import { warn } from '../output/terminal.ts';

/** The jobs are safely stored by now, so a fault here is no fault of the command. */
export async function warnOfFleet(client: Client, jobs: Wanted[]): Promise<void> {
  const fleet = jobs.length > 0 && (await client.runners.list().catch(() => undefined));
  if (!fleet) return;
  warn(new Set(jobs.flatMap((job) => fleetWarnings(job, fleet))));
}
