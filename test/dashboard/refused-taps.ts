// A button that has just moved refuses a tap. It may move between a driver's look at it and the tap, so a test does
// what a person does, and taps again.

const MAX_TAPS = 5;

/** A script for the page, to run before the first tap. */
export const NOTE_CLICKS = "addEventListener('click', (event) => { window.lastClick = event; }, { capture: true })";

export async function untilTaken(
  page: { evaluate(expression: string): Promise<unknown> },
  tap: () => Promise<unknown>,
) {
  for (let taps = 0; taps < MAX_TAPS; taps++) {
    await tap();
    // A page that is being left cannot be asked, and has taken the tap.
    if (!(await page.evaluate('window.lastClick?.defaultPrevented').catch(() => false))) return;
  }
  throw new Error(`The button refused ${MAX_TAPS} taps.`);
}
