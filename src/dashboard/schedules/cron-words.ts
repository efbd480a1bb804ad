import cronstrue from 'cronstrue';

/** Undefined for what it cannot read, on which the plane has the last word. */
export function cronInWords(cron: string): string | undefined {
  try {
    return cronstrue.toString(cron.trim());
  } catch {
    return undefined;
  }
}
