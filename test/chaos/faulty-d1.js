// Goes around the built Worker in the chaos run's copy, and harms half of its calls to D1 on GET /chaos/d1/HARM.
// On local workerd a Worker and its Durable Object share this module.
import { env } from 'cloudflare:workers';
import plane from 'plane';

export * from 'plane';

const lost = () => Promise.reject(new Error('D1_ERROR: Network connection lost.'));
const aWhile = () => scheduler.wait(Math.random() * 700);

const HARMS = {
  slow: (call) => aWhile().then(call).finally(aWhile),
  refuse: lost,
  deny: (call) => call().then(lost),
  postpone(call) {
    aWhile()
      .then(call)
      .catch(() => {});
    return lost();
  },
};

let harm;
let hits = 0;

function spoil(object, method) {
  const prototype = Object.getPrototypeOf(object);
  const whole = prototype[method];
  prototype[method] = function (...args) {
    const call = () => whole.apply(this, args);
    if (!harm || Math.random() < 0.5) return call();
    hits++;
    return harm(call);
  };
}

spoil(env.DB, 'batch');
for (const method of ['run', 'all', 'raw', 'first']) spoil(env.DB.prepare('SELECT 1'), method);

export default {
  ...plane,
  fetch(request, ...rest) {
    const [, asked] = request.url.split('/chaos/d1/');
    if (!asked) return plane.fetch(request, ...rest);
    const answer = new Response(String(hits));
    [harm, hits] = [HARMS[asked], 0];
    return answer;
  },
};
