// Counts what the Worker asks of D1, by D1's own account. It runs inside workerd, for the cost tests and benchmarks.

const ZERO = { trips: 0, queries: 0, rowsRead: 0, rowsWritten: 0 };
const totals = { ...ZERO };
let isInstalled = false;

function count(results) {
  totals.trips += 1;
  for (const { meta } of results) {
    totals.queries += 1;
    totals.rowsRead += meta.rows_read;
    totals.rowsWritten += meta.rows_written;
  }
}

/** Meters every use of D1 in this isolate, the Durable Object's included. */
export function meterD1(d1) {
  if (isInstalled) return;
  isInstalled = true;
  const statement = Object.getPrototypeOf(d1.prepare('SELECT 1'));
  const { all, raw } = statement;
  for (const [owner, name] of [
    [Object.getPrototypeOf(d1), 'batch'],
    [statement, 'all'],
    [statement, 'run'],
  ]) {
    const original = owner[name];
    owner[name] = async function (...args) {
      const result = await original.apply(this, args);
      count([result].flat());
      return result;
    };
  }
  // `raw` gives no counts, so the query is also run in the way that does. Only reads use it.
  statement.raw = async function (...args) {
    count([await all.call(this)]);
    return raw.apply(this, args);
  };
}

/** The counts since the last reading. */
export function readMeter() {
  const reading = { ...totals };
  Object.assign(totals, ZERO);
  return reading;
}
