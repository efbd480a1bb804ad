// The entry point loads this before anything else, so it must run on a Node that is too old for the rest.
import { engines } from '../../../package.json';

const OLDEST = engines.node.replace('>=', '');

export const NODE_FIX = `Install Node ${OLDEST} or later, from https://nodejs.org or with: nvm install --lts`;

export const isTooOld = (version: string): boolean =>
  version.replace(/^v/, '').localeCompare(OLDEST, 'en', { numeric: true }) < 0;
