import { useCallback, useState } from 'react';

/** Whether the element that gets this ref has come within a screen of the view. */
export function useWasNear() {
  const [wasNear, setWasNear] = useState(false);
  const ref = useCallback((element: HTMLElement | null) => {
    function look(entries: IntersectionObserverEntry[]) {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      setWasNear(true);
    }
    const observer = new IntersectionObserver(look, { rootMargin: '100%' });
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, wasNear] as const;
}
