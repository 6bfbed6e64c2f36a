const assert = require('assert');
const jsonld = require('./');

const doc = { '@id': 'urn:app:1', 'urn:prop:settings': { '@type': '@json', '@value': { dark: true } } };
jsonld.expand(doc, { safe: true }).then(([node]) => {
  assert.deepStrictEqual(node['urn:prop:settings'][0]['@value'], { dark: true });
});
