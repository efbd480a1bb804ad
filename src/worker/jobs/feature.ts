import * as budgetShapes from '../../protocol/budget.ts';
import * as historyShapes from '../../protocol/history.ts';
import * as jobShapes from '../../protocol/job.ts';
import * as jobRequestShapes from '../../protocol/job-request.ts';
import * as workShapes from '../../protocol/work.ts';
import { appendOnlyTable, historyTable } from '../db/tables.ts';
import type { Feature } from '../engine/feature.ts';
import { releaseDependents } from './chains.ts';
import * as commands from './commands.ts';
import { editJob } from './edit.ts';
import { jobsInMemory } from './live.ts';
import { jobActionRoutes, jobRoutes } from './routes.ts';
import { blocks, dependencies, events, jobs, patches, submissions } from './schema.ts';
import { submitPosted } from './submit.ts';
import { jobViewRoutes } from './view-routes.ts';
import { wakeJobs } from './waking.ts';

export default {
  routes: [...jobRoutes, ...jobActionRoutes, ...jobViewRoutes],
  shapes: [budgetShapes, historyShapes, jobShapes, jobRequestShapes, workShapes],
  tables: [
    historyTable(jobs, 'completed_at IS NULL'),
    ...[events, blocks, patches, dependencies, submissions].map(appendOnlyTable),
  ],
  commands: { ...commands, editJob, submitPosted },
  duties: [wakeJobs, releaseDependents],
  live: [jobsInMemory],
} satisfies Feature;
