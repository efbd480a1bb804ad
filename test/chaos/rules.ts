// What the checkers look for.
export const RULES = {
  lost: 'acknowledged jobs lost',
  stuck: 'jobs stuck',
  duplicate: 'jobs duplicated by a repeated submission',
  overlap: 'overlapping executions',
  strayed: 'jobs that left their work without being portable',
  unconfined: 'sandboxed jobs that ran outside the sandbox',
  result: 'results not from the latest execution',
  lineLost: 'output lines lost',
  lineRepeated: 'output lines repeated',
  lineMisplaced: 'output lines out of order, or never written',
  messageLost: 'messages lost',
  messageRepeated: 'messages repeated',
  messageMisplaced: 'messages out of order, or delivered though refused',
  answerLost: 'answers lost',
  answerDoubled: 'second answers that counted',
  unpermitted: 'commands run more often than they were allowed',
  landingLost: 'changes that did not end as they were asked to',
  landingDoubled: 'changes landed twice',
  unchecked: 'targets moved to what no check had seen',
  rewound: 'commits that a target lost',
  forgeLost: "steps missing from an issue's way to a merge",
  forgeDoubled: 'jobs, pull requests and comments that a forge got twice',
};

export interface Violation {
  rule: keyof typeof RULES;
  detail: string;
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}
