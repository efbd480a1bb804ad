import type { Client } from '../../client/client.ts';
import type { Health, Runner } from '../../protocol/runner.ts';
import type { Environment } from '../machine-settings.ts';

export interface Finding {
  /** False for a fault. A finding that is ok and has a fix is advice. */
  ok: boolean;
  detail: string;
  fix: string | null;
  /** What `--fix` does. It never loses data, starts a job or runs a user's code. */
  mend?: () => unknown;
}

export const fine = (detail: string): Finding => ({ ok: true, detail, fix: null });

export const advice = (detail: string, fix: string, mend?: Finding['mend']): Finding => ({
  ok: true,
  detail,
  fix,
  mend,
});

export const fault = (detail: string, fix: string, mend?: Finding['mend']): Finding => ({
  ok: false,
  detail,
  fix,
  mend,
});

export const orFine = (findings: Finding[], detail: string): Finding[] => (findings.length ? findings : [fine(detail)]);

/** For the messages of other parts of Bifrost, whose first sentence says what happened and the rest what to do. */
export function faultFrom(message: string, otherwise: string): Finding {
  const [detail = '', fix = otherwise] = message.split(/(?<=\.) (?=[A-Z])(.*)/s);
  return fault(detail, fix);
}

/** What every check may look at. Of the plane, it has as much as could be learnt. */
export interface Observations {
  home: string;
  envFile: string;
  /** The flags over the process's environment. */
  environment: Environment;
  /** `environment` over `.env`. */
  settings: Environment;
  plane: {
    client?: Client;
    token?: string;
    health?: Health;
    /** This machine's clock before and after it asked for `health`. */
    askedBetween?: [number, number];
    /** Set once the token has been accepted. */
    runners?: Runner[];
    /** Why the next of these is missing. */
    error?: unknown;
  };
}

/** Gives no finding where it does not apply, or where another check names what keeps it from looking. */
export type Check = (observations: Observations) => Finding[] | Promise<Finding[]>;

/** A check that needs a plane which takes the token. */
export const withPlane =
  (check: (plane: { client: Client; runners: Runner[] }) => ReturnType<Check>): Check =>
  ({ plane: { client, runners } }) =>
    client && runners ? check({ client, runners }) : [];
