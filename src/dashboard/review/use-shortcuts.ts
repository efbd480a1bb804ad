import { useEffect } from 'react';

const TYPING_PAUSE_MS = 1000;
const TAKES_TEXT = 'dialog, textarea, select, input:not([type=checkbox], [type=radio])';

/**
 * A key clicks the element that has it as its `aria-keyshortcuts`, so it is guarded as a tap is.
 * `others` are for keys that have no element, and must be the same object at each render.
 */
export function useShortcuts(others?: Record<string, () => void>): void {
  useEffect(() => {
    // A field can vanish under the fingers, as when its file changes. The rest of the sentence is not a row of commands.
    let typingUntil = 0;
    function press(event: KeyboardEvent) {
      const { key, shiftKey, ctrlKey, metaKey, altKey, repeat, target, timeStamp } = event;
      const isTyping = timeStamp < typingUntil || Boolean((target as Element).closest(TAKES_TEXT));
      if (isTyping) typingUntil = key === 'Escape' || ctrlKey || metaKey ? 0 : timeStamp + TYPING_PAUSE_MS;
      if (ctrlKey || metaKey || altKey || repeat || isTyping) return;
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
