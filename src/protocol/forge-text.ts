const ZERO_WIDTH_SPACE = '\u200b';

/** The starts of a mention, of a reference to an issue in each of its forms, of an entity, of a hidden comment and of a bot's command. */
const LIVE =
  /@(?=[^\s\u200b])|#(?=[^\s\u200b#a-z])|!(?=\d)|\bGH-(?=\d)|(?<=\/(?:issues|pulls?))\/(?!\u200b)|&(?=#?\w+;)|<(?=!)|^[ \t]*\/(?=\w)/gim;

/** Reads the same, but on a forge it mentions nobody and refers to no issue, so it closes none. */
export const defused = (text: string): string => text.replace(LIVE, `$&${ZERO_WIDTH_SPACE}`);
