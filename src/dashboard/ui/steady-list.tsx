// A live list of things to decide, in which nothing slides under the finger. An entry that somebody else has dealt
// with leaves a gap of its own size, and a new one joins at the end. Only the reader's own doing closes the ranks.
import './steady-list.css';
import { ArrowUp, CircleCheck } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { cache } from '../plane/cache.ts';
import { Button } from './button.tsx';

/** How long a gap stays that has nothing below it, and how long after an action its effect is the reader's own. */
const LINGER_MS = 4000;

export interface Entry {
  key: string;
  content: ReactNode;
  /** Worth calling out when it has had to join below its proper place. */
  isUrgent?: boolean;
}

const hasJustActed = () =>
  cache
    .getMutationCache()
    .getAll()
    .some(({ state }) => state.status === 'pending' || Date.now() - state.submittedAt < LINGER_MS);

function usePlaces(keys: string[]) {
  const [held, setHeld] = useState(keys);
  const [touched, setTouched] = useState<string>();
  const present = new Set(keys);
  const places = [...new Set([...held, ...keys])];
  const closeRanks = () => setHeld([]);

  if (touched !== undefined && !present.has(touched)) {
    setTouched(undefined);
    if (hasJustActed()) closeRanks();
  } else if (places.length > held.length) setHeld(places);

  const hasGapsOnlyAtEnd = places.length > keys.length && keys.every((key, place) => places[place] === key);
  useEffect(() => {
    const timer = hasGapsOnlyAtEnd ? setTimeout(setHeld, LINGER_MS, []) : undefined;
    return () => clearTimeout(timer);
  }, [hasGapsOnlyAtEnd, keys.length]);

  // Nobody is aiming at a hidden tab.
  useEffect(() => {
    const close = () => setHeld([]);
    document.addEventListener('visibilitychange', close);
    return () => document.removeEventListener('visibilitychange', close);
  }, []);

  return { places, closeRanks, setTouched };
}

function Place({ entry, onTouch, onClose }: { entry?: Entry; onTouch: () => void; onClose: () => void }) {
  const element = useRef<HTMLLIElement>(null);
  const height = useRef(0);
  const isGap = !entry;
  useLayoutEffect(() => {
    const place = element.current;
    if (isGap || !place) return;
    const measure = () => {
      height.current = place.getBoundingClientRect().height;
    };
    const observer = new ResizeObserver(measure);
    observer.observe(place);
    measure();
    return () => observer.disconnect();
  }, [isGap]);
  if (entry) {
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents: it only notes what comes up from its buttons and forms
      <li ref={element} onClick={onTouch} onSubmit={onTouch}>
        {entry.content}
      </li>
    );
  }
  return (
    <li className="steady-gap muted" style={{ height: height.current }}>
      <CircleCheck /> This was dealt with elsewhere.
      <Button look="quiet" onClick={onClose}>
        Close
      </Button>
    </li>
  );
}

export function SteadyList({ label, entries, empty }: { label: string; entries: Entry[]; empty?: ReactNode }) {
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const { places, closeRanks, setTouched } = usePlaces([...byKey.keys()]);
  if (places.length === 0) return empty;
  const shown = places.flatMap((key) => byKey.get(key) ?? []);
  const firstCalm = shown.findIndex(({ isUrgent }) => !isUrgent);
  const late = firstCalm < 0 ? 0 : shown.slice(firstCalm).filter(({ isUrgent }) => isUrgent).length;
  function showLate() {
    closeRanks();
    scrollTo(0, 0);
  }
  return (
    <>
      <ul className="stack steady-list" aria-label={label}>
        {places.map((key) => (
          <Place key={key} entry={byKey.get(key)} onTouch={() => setTouched(key)} onClose={closeRanks} />
        ))}
      </ul>
      {late > 0 && (
        <div className="steady-news">
          <Button look="primary" icon={ArrowUp} onClick={showLate}>
            Show {late} new first
          </Button>
        </div>
      )}
    </>
  );
}
