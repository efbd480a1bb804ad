// One agent scores the work and another improves it, round after round, until the score is met.
//
//   bifrost run:create --entry improve-until.ts --inputs '{"subject": "the README", "target": 90}'
import type { ProcessContext } from 'bifrost-jobs';

interface Inputs {
  subject: string;
  target?: number;
  maxRounds?: number;
}

interface Review {
  score: number;
  advice: string;
}

const schema = {
  type: 'object',
  required: ['score', 'advice'],
  properties: { score: { type: 'number', minimum: 0, maximum: 100 }, advice: { type: 'string' } },
};

export default async function ({ subject, target = 90, maxRounds = 5 }: Inputs, ctx: ProcessContext) {
  if (!subject) throw new Error(`Say what to improve: --inputs '{"subject": "the README"}'`);
  for (let round = 1; ; round++) {
    const prompt = `Score this from 0 to 100, and say what would raise the score most:\n${subject}`;
    const { value: review } = await ctx.task<Review>(
      `score:${round}`,
      { type: 'session', payload: { prompt, permissions: 'read' } },
      { schema },
    );
    await ctx.hook(`on-score:${round}`, 'on-score', { target: subject, score: review.score });
    if (review.score >= target) return { score: review.score, rounds: round };
    if (round === maxRounds) throw new Error(`The score is ${review.score} after ${round} rounds, not ${target}.`);

    await ctx.task(`improve:${round}`, {
      type: 'session',
      payload: { prompt: `Improve this:\n${subject}\n\nA reviewer advises:\n${review.advice}` },
    });
  }
}
