import { type Check, fault, fine } from '../finding.ts';
import { isTooOld, NODE_FIX } from '../node-version.ts';
import { findProgram, jobEnvironment, versionOf } from '../program-version.ts';

/** Bifrost refuses to start on an old Node. The CLIs that npm installs run on the first one on PATH, though. */
export const checkNode: Check = async ({ settings }) => {
  const environment = jobEnvironment(settings);
  const path = findProgram('node', environment);
  if (!path) return [fault('There is no node on PATH, and agent CLIs from npm need one.', NODE_FIX)];
  const version = await versionOf(path, environment);
  return [
    isTooOld(version) ? fault(`${path} is ${version}, which is too old.`, NODE_FIX) : fine(`${version} at ${path}`),
  ];
};
