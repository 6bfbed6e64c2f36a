const assert = require('assert');
const { Parser } = require('./');
const factory = require('@rdfjs/data-model');

const quads = new Parser({ format: 'text/n3', factory }).parse(`
  @prefix : <http://example.com/>.
  :ann :believes { :bob :knows [ :name "Cy" ] }.
`);
assert.strictEqual(quads.length, 3);
