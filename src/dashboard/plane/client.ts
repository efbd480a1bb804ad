import { createClient } from '../../client/client.ts';

/** It needs no token: the browser sends the sign-in's cookie. */
export const client = createClient({ url: location.origin });
