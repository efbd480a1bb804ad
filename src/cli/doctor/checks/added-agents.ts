// An added agent is started and greeted, which shows that it speaks the protocol. No session is made.
import { describeGreeting, greet } from '../../../runner/agents/acp/greet.ts';
import { storedAgents } from '../../../runner/owner/added-agents.ts';
import { type Check, faultFrom, fine } from '../finding.ts';

/** A damaged list is named by the check below. */
export function hasAddedAgents(home: string): boolean {
  try {
    return storedAgents(home).length > 0;
  } catch {
    return false;
  }
}

export const checkAddedAgents: Check = ({ home, settings }) =>
  Promise.all(
    storedAgents(home).map(async (added) => {
      const greeting = await greet(added, settings);
      if ('problem' in greeting) return faultFrom(greeting.problem, 'Try its command by hand.');
      return fine(describeGreeting(added.name, greeting));
    }),
  );
