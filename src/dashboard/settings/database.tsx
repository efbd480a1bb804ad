import { fullnessText } from '../../protocol/fullness.ts';
import { useStorage } from '../plane/queries.ts';
import { Card } from '../ui/card.tsx';
import { Loaded } from '../ui/states.tsx';

export function Database() {
  return (
    <Card title="Database">
      <Loaded query={useStorage()}>{(storage) => <p>{fullnessText(storage)}</p>}</Loaded>
    </Card>
  );
}
