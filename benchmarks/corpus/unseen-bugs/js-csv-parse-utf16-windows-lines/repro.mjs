import assert from 'assert';
import { parse } from './lib/sync.js';

const file = Buffer.from('\ufeffname,city\r\n"Ann","Oslo"\r\n"Bo","Lund"\r\n', 'utf16le');
assert.deepStrictEqual(parse(file, { bom: true }), [['name', 'city'], ['Ann', 'Oslo'], ['Bo', 'Lund']]);
