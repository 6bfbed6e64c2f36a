const assert = require('assert');
const { XMLParser } = require('./');

const xml = `<!DOCTYPE note [
  <!-- every <note> names its recipient -->
  <!ELEMENT note (to)>
]>
<note><to>Ann</to></note>`;
assert.deepStrictEqual(new XMLParser().parse(xml), { note: { to: 'Ann' } });
