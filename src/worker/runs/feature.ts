import * as runShapes from '../../protocol/runs/api.ts';
import * as runJournalShapes from '../../protocol/runs/journal.ts';
import { appendOnlyTable, historyTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { awakeRuns } from './book.ts';
import * as commands from './commands.ts';
import { dispatchRuns, resolveRunTasks, wakeSteps } from './duties.ts';
import { exchangeRuns } from './exchange.ts';
import { approvalItems } from './inbox.ts';
import { schemaMismatch } from './json-schema.ts';
import { runRoutes } from './routes.ts';
import { runEvents, runSteps, runs } from './schema.ts';

export default {
  routes: runRoutes,
  shapes: [runShapes, runJournalShapes],
  tables: [
    // A run that has failed can be taken on again, so any may still change.
    historyTable(runs),
    historyTable(runSteps, "run_id IN (SELECT id FROM runs WHERE state NOT IN ('completed', 'cancelled'))"),
    appendOnlyTable(runEvents),
  ],
  commands,
  computations: { schemaMismatch },
  duties: [wakeSteps, resolveRunTasks, dispatchRuns],
  live: [awakeRuns],
  exchange: exchangeRuns,
  inbox: approvalItems,
} satisfies Feature;
