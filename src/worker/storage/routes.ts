import { Storage } from '../../protocol/storage.ts';
import { ROLES } from '../../protocol/token.ts';
import { route } from '../http/route.ts';
import { readStorage } from './store.ts';

export const storageRoute = route(
  {
    method: 'get',
    paths: ['/api/storage'],
    summary: "How full the plane's database is",
    roles: ROLES,
    result: Storage,
  },
  ({ db, env }) => readStorage(db, env),
);
