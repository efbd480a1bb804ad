import type { Assignment } from './exchange.ts';
import { shortId } from './text.ts';

export const BRANCH_PREFIX = 'bifrost/';

export const slug = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '');

export const defaultBranch = ({ title, jobId }: Pick<Assignment, 'title' | 'jobId'>): string =>
  `${BRANCH_PREFIX}${[slug(title), slug(shortId(jobId))].filter(Boolean).join('-')}`;
