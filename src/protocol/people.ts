/** What `BIFROST_TOKEN` is called in `createdBy` and `by`. */
export const ADMIN_NAME = 'admin';

/** Somebody alone on a plane does everything as the admin, and lists spare them that column. */
export const hasOwnCreator = ({ createdBy }: { createdBy?: string | null }): boolean =>
  Boolean(createdBy) && createdBy !== ADMIN_NAME;

/** To end a text with. */
export const byWhom = (by: string | null | undefined): string => (by ? ` (by ${by})` : '');
