import { fullnessText } from '../../../protocol/fullness.ts';
import { Problem } from '../../../protocol/problem.ts';
import { faultFrom, fine, withPlane } from '../finding.ts';

export const checkDatabase = withPlane(async ({ client }) => {
  try {
    const storage = await client.reports.storage();
    return [storage.warning ? faultFrom(storage.warning, '') : fine(fullnessText(storage))];
  } catch (error) {
    // Release 1.0.0 does not tell.
    if (error instanceof Problem && error.document.code === 'not_found') return [];
    throw error;
  }
});
