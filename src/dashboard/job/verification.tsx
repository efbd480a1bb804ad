import type { Verification as Result } from '../../protocol/work.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { Excerpt } from '../ui/excerpt.tsx';

export const Verification = ({ command, passed, rounds, output }: Result) => (
  <Card title="Verification" aside={<Badge state={passed ? 'passed' : 'failed'} />}>
    <p>
      <code>{command}</code> <span className="muted">ran {rounds === 1 ? 'once' : `${rounds} times`}</span>
    </p>
    {output.trim() && <Excerpt value={output} />}
  </Card>
);
