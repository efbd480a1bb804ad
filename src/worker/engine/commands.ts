// All that the Worker can ask of the coordinator. A command takes the turn first, and is answered once that commits.
import { archiveCommands } from '../archive/commands.ts';
import { exchange } from '../dispatch/exchange.ts';
import { patchJob } from '../dispatch/patch.ts';
import { drain, forget, heartbeat, release } from '../fleet/commands.ts';
import { cancelJob, resumeJob, retryJob } from '../jobs/commands.ts';
import { submit } from '../jobs/submit.ts';
import { notificationCommands } from '../notifications/outbox.ts';
import { runCommands } from '../runs/commands.ts';
import { scheduleCommands } from '../schedules/commands.ts';
import { changeSettings } from '../settings/commands.ts';

export const COMMANDS = {
  submit,
  patchJob,
  cancelJob,
  resumeJob,
  retryJob,
  exchange,
  heartbeat,
  release,
  drain,
  forget,
  changeSettings,
  ...runCommands,
  ...scheduleCommands,
  ...notificationCommands,
  ...archiveCommands,
};
export type CommandName = keyof typeof COMMANDS;
