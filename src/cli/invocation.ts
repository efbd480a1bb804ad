import { existsSync } from 'node:fs';
import { inPackage } from '../local/package-root.ts';
import { isInside } from '../protocol/folders.ts';

/** Only there does `npx bifrost` run this program. Elsewhere it would fetch a package that is not ours. */
export const isInCheckout = (): boolean => existsSync(inPackage('src/cli')) && isInside(process.cwd(), inPackage());

/** Makes the commands in a piece of advice ("Run: bifrost …") ones that work where the user is. */
export const withOwnName = (advice: string): string =>
  advice.includes(': bifrost ') && isInCheckout() ? advice.replaceAll(': bifrost ', ': npx bifrost ') : advice;
