// What a runner and the process that holds the sandbox library tell each other, as lines of JSON.
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';

export interface Opening {
  /** A shell line. */
  command: string;
  config: SandboxRuntimeConfig;
  /** Beyond the list, any host may be reached by its name, unless that leads to this machine. */
  reachesInternet: boolean;
}

/** A shell line that runs the command inside. */
export type Opened = { wrapped: string } | { error: string };

export interface Closed {
  /** Each `HOST:PORT`. */
  refusedHosts: string[];
  reachedOnInternet: string[];
  unwritten: string[];
}
