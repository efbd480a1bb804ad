// A tap does one thing, to what was on the screen. The pages are live, so a button may appear, move or change its
// meaning just before a finger lands on it, or between the halves of a double click. Such a tap is not taken.
import type { MouseEvent } from 'react';

/** Longer than the gap of a double click, and shorter than it takes to read a button and aim at it. */
const SETTLE_MS = 600;
const SAME_PLACE_PX = 8;
/** A finger does not land twice on one spot. */
const DOUBLE_TAP_PX = matchMedia('(pointer: coarse)').matches ? 36 : SAME_PLACE_PX;

type Point = { x: number; y: number };

interface Sighting {
  meaning: string;
  onScreen: Point;
  inLayout: Point;
}

interface Watch {
  seen: Sighting;
  takesPointerAt: number;
  /** A key goes to the button that has the focus, wherever that has moved. */
  takesKeyAt: number;
  timer?: number;
}

const watches = new Map<HTMLButtonElement, Watch>();

const areApart = (a: Point, b: Point, by = SAME_PLACE_PX) => Math.hypot(a.x - b.x, a.y - b.y) > by;

function placeInLayout(element: Element | null): Point {
  if (!(element instanceof HTMLElement)) return { x: 0, y: 0 };
  const { x, y } = placeInLayout(element.offsetParent);
  return { x: x + element.offsetLeft, y: y + element.offsetTop };
}

const sight = (button: HTMLButtonElement): Sighting => ({
  meaning: `${button.ariaLabel} ${button.textContent}`,
  onScreen: button.getBoundingClientRect(),
  inLayout: placeInLayout(button),
});

function rest(button: HTMLButtonElement, watch: Watch, from: 'pointer' | 'pointer and keys'): void {
  watch.takesPointerAt = performance.now() + SETTLE_MS;
  if (from === 'pointer and keys') watch.takesKeyAt = watch.takesPointerAt;
  // Not `disabled`, which would take the keyboard's focus away.
  button.ariaDisabled = 'true';
  clearTimeout(watch.timer);
  watch.timer = setTimeout(() => button.removeAttribute('aria-disabled'), SETTLE_MS);
}

new MutationObserver(() => {
  for (const [button, watch] of watches) {
    const [before, now] = [watch.seen, sight(button)];
    watch.seen = now;
    // Scrolling changes only one of the two places, and is the user's own doing.
    const hasMoved = areApart(before.onScreen, now.onScreen) && areApart(before.inLayout, now.inLayout);
    if (before.meaning !== now.meaning) rest(button, watch, 'pointer and keys');
    else if (hasMoved) rest(button, watch, 'pointer');
  }
}).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ['style', 'open', 'aria-label'],
});

// A sticky bar is the exception: scrolling changes both of its places.
document.addEventListener(
  'scrollend',
  () => {
    for (const [button, watch] of watches) watch.seen = sight(button);
  },
  { capture: true },
);

// The first half of a double click may have closed what covered a button, so taps anywhere are noted.
let lastTap = { x: 0, y: 0, at: -Infinity, isRepeat: false };
document.addEventListener(
  'click',
  ({ x, y, timeStamp: at, detail }) => {
    const isRepeat = at - lastTap.at < SETTLE_MS && !areApart(lastTap, { x, y }, DOUBLE_TAP_PX);
    if (detail > 0) lastTap = { x, y, at, isRepeat };
  },
  { capture: true },
);

function isMeant({ detail, timeStamp, currentTarget }: MouseEvent<HTMLButtonElement>, watch: Watch): boolean {
  if (detail > 0) return !lastTap.isRepeat && timeStamp >= watch.takesPointerAt;
  // Enter in a field of a form arrives as a click on its button.
  return currentTarget.type === 'submit' || timeStamp >= watch.takesKeyAt;
}

/** The props that guard a button. A button that comes to act on something else must get another React key. */
export const tapGuard = {
  ref(button: HTMLButtonElement) {
    const watch: Watch = { seen: sight(button), takesPointerAt: 0, takesKeyAt: 0 };
    watches.set(button, watch);
    rest(button, watch, 'pointer');
    return () => void watches.delete(button);
  },

  onClickCapture(event: MouseEvent<HTMLButtonElement>) {
    const button = event.currentTarget;
    const watch = watches.get(button) as Watch;
    if (isMeant(event, watch)) return rest(button, watch, 'pointer and keys');
    event.preventDefault();
    event.stopPropagation();
    button.animate({ opacity: [0.3, 1] }, SETTLE_MS / 2);
  },
};
