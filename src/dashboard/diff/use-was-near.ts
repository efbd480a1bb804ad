import { useCallback, useState } from 'react';

/** Whether the element that gets this ref has come within a screen of the view. */
export function useWasNear() {
  const [wasNear, setWasNear] = useState(false);
  const ref = useCallback((element: HTMLElement | null) => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setWasNear(true),
      { rootMargin: '100%' },
    );
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, wasNear] as const;
}
