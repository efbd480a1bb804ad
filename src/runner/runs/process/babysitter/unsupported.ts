/** It fails the run whatever the process catches, which would else go on as if a task had only gone wrong. */
export class Unsupported extends TypeError {
  constructor(what: string) {
    super(`${what} is not supported. See docs/babysitter.md for what is.`);
  }
}

/** Of `ctx`: what the SDK has, and what processes call though it has not. */
export const UNSUPPORTED_CALLS = [
  ...['orchestratorTask', 'subprocess', 'halt', 'onCleanup'],
  ...['agent', 'checkpoint', 'getBreakpointData'],
];
