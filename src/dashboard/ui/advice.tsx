import { dayAndTime } from './format.ts';

const INSTANT = /(\d{4}-\d\d-\d\dT[\d:.]{8,12}Z)(?: \(in [\w ]{1,20}\))?/g;
/** A command at the end of a line of advice. */
const COMMAND = /(?<=^|: )(bifrost [a-z][^\n(]{0,300}?)(?=$| \()/m;

/** The plane's own words, with their times in the reader's zone and their commands set as code. */
export function Advice({ text }: { text: string }) {
  const local = text.replace(INSTANT, (whole, at) => (Number.isNaN(Date.parse(at)) ? whole : dayAndTime(at)));
  return local.split(COMMAND).map((piece, place) => (place % 2 ? <code key={place}>{piece}</code> : piece));
}
