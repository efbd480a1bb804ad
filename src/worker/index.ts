import { Engine } from './engine/coordinator.ts';
import { coordinatorOf } from './engine/stub.ts';
import type { Env } from './env.ts';
import { FEATURES } from './features.ts';
import { createApp } from './http/app.ts';

export class Coordinator extends Engine {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, FEATURES);
  }
}

export default {
  fetch: createApp(FEATURES).fetch,
  scheduled: (_, env) => coordinatorOf(env, FEATURES).tick(),
} satisfies ExportedHandler<Env>;
