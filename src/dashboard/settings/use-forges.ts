import { useQuery } from '@tanstack/react-query';
import { client } from '../plane/client.ts';
import { useIsAdmin } from '../plane/sign-in.ts';

/** Only an admin may list them. For anybody else there is no data. */
export const useForges = () => useQuery({ queryKey: ['forges'], queryFn: client.forges.list, enabled: useIsAdmin() });
