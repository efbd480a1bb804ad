import { coordinatorOf } from './engine/stub.ts';
import type { Env } from './env.ts';
import { app } from './http/app.ts';

export { Coordinator } from './engine/coordinator.ts';

export default {
  fetch: app.fetch,
  scheduled: (_, env) => coordinatorOf(env).tick(),
} satisfies ExportedHandler<Env>;
