import { useEffect } from 'react';

const TAKES_TEXT = 'dialog, textarea, select, input:not([type=checkbox], [type=radio])';

/**
 * A key clicks the element that has it as its `aria-keyshortcuts`, so it is guarded as a tap is.
 * `others` are for keys that have no element, and must be the same object at each render.
 */
export function useShortcuts(others?: Record<string, () => void>): void {
  useEffect(() => {
    function press(event: KeyboardEvent) {
      const { key, shiftKey, ctrlKey, metaKey, altKey, repeat, target } = event;
      if (ctrlKey || metaKey || altKey || repeat || (target as Element).closest(TAKES_TEXT)) return;
      const name = `${shiftKey ? 'Shift+' : ''}${key.toUpperCase()}`;
      const element = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(name)}"]`);
      const act = element ? () => element.click() : others?.[name];
      if (!act) return;
      // Otherwise the letter would be typed into the field that it opens.
      event.preventDefault();
      act();
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, [others]);
}
