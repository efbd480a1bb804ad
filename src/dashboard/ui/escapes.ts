/** Programs colour their output for a terminal. Here those sequences would be litter. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they begin with one
export const withoutEscapes = (text: string): string => text.replace(/\x1b\[[0-?]{0,40}[@-~]/g, '');
