import assert from 'assert';
import { DateTime } from './src/luxon.js';

const start = DateTime.fromISO('2023-08-01');
const waits = ['2023-08-02', 'pending'].map((end) => DateTime.fromISO(end).diff(start).toMillis());
assert.deepStrictEqual(waits.map(Number.isNaN), [false, true]);
