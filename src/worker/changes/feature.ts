import * as shapes from '../../protocol/change.ts';
import { historyTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { landingInMemory } from './book.ts';
import * as commands from './commands.ts';
import { announceComments } from './comments.ts';
import { exchangeChanges } from './exchange.ts';
import { fileOverlooked, followJobs } from './filing.ts';
import { changeItems } from './inbox.ts';
import { startLandings } from './queue.ts';
import { changeRoutes } from './routes.ts';
import { changePatches, changes, comments } from './schema.ts';
import { tellOfLandings } from './transitions.ts';

export default {
  routes: changeRoutes,
  shapes: [shapes],
  tables: [
    historyTable(changes, "state <> 'landed' OR is_unsettled OR pull ->> '$.shown.state' = 'open'"),
    historyTable(comments, 'sent_to_job_id IS NULL'),
    historyTable(changePatches),
  ],
  commands: { ...commands, announceComments },
  duties: [fileOverlooked, followJobs, startLandings, tellOfLandings],
  live: [landingInMemory],
  exchange: exchangeChanges,
  inbox: changeItems,
} satisfies Feature;
