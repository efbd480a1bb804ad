import { z } from 'zod';
import { fields } from './fields.ts';

/** A runner's token cannot sign in. */
export const DASHBOARD_ROLES = ['admin', 'client'] as const;

/** A browser signs in with one of these. */
export const SignInRequest = fields({
  /** The `code` of a sign-in link. */
  code: z.string().trim().max(200).optional(),
  token: z.string().trim().max(4096).optional(),
});
export type SignInRequest = z.output<typeof SignInRequest>;

/** The link is the plane's URL with `/#sign-in=CODE`. A browser sends no fragment, so no log sees the code. */
export const SignInCode = z.object({ code: z.string(), expiresAt: z.iso.datetime() });
export type SignInCode = z.infer<typeof SignInCode>;

export const Session = z.object({
  /** The name of the token behind it. */
  name: z.string(),
  role: z.enum(DASHBOARD_ROLES),
  /** Null for a request that carries the token itself. */
  expiresAt: z.iso.datetime().nullable(),
  /** The plane's clock. */
  now: z.iso.datetime(),
});
export type Session = z.infer<typeof Session>;
