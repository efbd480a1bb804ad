import { Problem } from '../../../protocol/problem.ts';
import { type Check, fault, fine } from '../finding.ts';

export const checkToken: Check = ({ settings, plane: { client, health, token, runners, error } }) => {
  if (!client || !health) return [];
  const source = settings.BIFROST_TOKEN ? 'BIFROST_TOKEN' : 'the stored token';
  if (runners) return [fine(`The plane takes ${source}.`)];
  const login = `bifrost login ${client.url}`;
  if (!token) return [fault(`There is no token for ${client.url}.`, `Set BIFROST_TOKEN, or run: ${login}`)];
  if (!(error instanceof Problem && error.code === 'unauthorized')) throw error;
  const fix = settings.BIFROST_TOKEN
    ? `Correct BIFROST_TOKEN, or unset it and run: ${login}`
    : `Store another: ${login}`;
  return [fault(`The plane refuses ${source}. ${error.message.split(' Set BIFROST_TOKEN')[0]}`, fix)];
};
