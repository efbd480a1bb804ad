/** Ends the errors that a process file written for Babysitter runs into. */
export const PORTING_ADVICE =
  'A process file written for Babysitter needs porting: see "Coming from Babysitter" in Bifrost\'s docs/runs.md.';
