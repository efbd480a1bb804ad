import archive from './archive/feature.ts';
import auth from './auth/feature.ts';
import changes from './changes/feature.ts';
import dispatch from './dispatch/feature.ts';
import type { Feature } from './engine/feature.ts';
import files from './files/feature.ts';
import fleet from './fleet/feature.ts';
import forges from './forges/feature.ts';
import inbox from './inbox/feature.ts';
import jobs from './jobs/feature.ts';
import loops from './loops/feature.ts';
import notifications from './notifications/feature.ts';
import reports from './reports/feature.ts';
import retention from './retention/feature.ts';
import runs from './runs/feature.ts';
import schedules from './schedules/feature.ts';
import settings from './settings/feature.ts';
import storage from './storage/feature.ts';
import streams from './streams/feature.ts';
import talk from './talk/feature.ts';
import usage from './usage/feature.ts';

/** Within a phase, duties are performed in this order. */
export const FEATURES: readonly Feature[] = [
  jobs,
  fleet,
  dispatch,
  talk,
  streams,
  auth,
  settings,
  usage,
  forges,
  changes,
  runs,
  schedules,
  inbox,
  notifications,
  reports,
  loops,
  files,
  retention,
  storage,
  archive,
];
