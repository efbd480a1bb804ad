// A CLI is started only for its version. Whether its login works is learnt from the first job, which costs tokens.
import { AGENT_CLIS, type AgentBackend, installCommand } from '../../../protocol/backends.ts';
import { ADAPTERS } from '../../../runner/agents/adapters.ts';
import { withheldKeys } from '../../../runner/agents/environment.ts';
import { findBackends } from '../../../runner/agents/find.ts';
import { errorMessage } from '../../../runner/errors.ts';
import type { Environment } from '../../machine-settings.ts';
import { advice, type Check, type Finding, fault, faultFrom, fine, type Observations } from '../finding.ts';
import { jobEnvironment, versionOf } from '../program-version.ts';
import { hasAddedAgents } from './added-agents.ts';

/** One CLI is enough, and a machine that only submits needs none. */
function absence(backend: AgentBackend, problem: string, { settings, plane, home }: Observations): Finding {
  const isMerelyAbsent = !settings[AGENT_CLIS[backend].pathVariable] && problem.includes('not found');
  const usable = [
    ...Object.keys(findBackends(settings).found),
    ...(plane.runners ?? []).flatMap((each) => each.backends),
  ];
  const hasAnother = usable.some((other) => other !== 'shell') || hasAddedAgents(home);
  return { ...faultFrom(problem, 'Install it.'), ok: isMerelyAbsent && hasAnother };
}

function loginFinding(backend: AgentBackend, found: string, settings: Environment): Finding {
  const environment = jobEnvironment(settings, backend);
  const { login } = ADAPTERS[backend];
  const variable = Object.keys(environment).find((name) => environment[name] && login.variables.test(name));
  const sign = variable ?? login.file(environment);
  if (sign) return fine(`${found}, with a login in ${sign}`);
  const [withheld] = withheldKeys({ backend }, settings);
  const orPass = withheld ? ` Or, to pay by the token with the key that is set: BIFROST_PASS_ENV=${withheld}` : '';
  return advice(`${found}, with no sign of a login.`, `${login.advice}.${orPass}`);
}

export const agentCheck =
  (backend: AgentBackend): Check =>
  async (observations) => {
    const { found, missing } = findBackends(observations.settings);
    const path = found[backend];
    if (!path) return [absence(backend, missing[backend] ?? '', observations)];
    const reinstall = `Install it again: ${installCommand(backend)}`;
    return versionOf(path, jobEnvironment(observations.settings, backend)).then(
      (version) => [loginFinding(backend, `${version} at ${path}`, observations.settings)],
      (error) => [fault(errorMessage(error), reinstall)],
    );
  };
