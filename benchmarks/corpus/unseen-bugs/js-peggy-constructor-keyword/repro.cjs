const assert = require('assert');
const peggy = require('./');

const parser = peggy.generate(`
  member = kind:("method" / "constructor") " " name:$[a-z]+ { return { kind, name }; }
`);
assert.deepStrictEqual(parser.parse('constructor point'), { kind: 'constructor', name: 'point' });
