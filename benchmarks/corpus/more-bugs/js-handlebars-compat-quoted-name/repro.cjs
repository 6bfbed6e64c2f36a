const assert = require('assert');
const Handlebars = require('./');

const template = Handlebars.compile('{{#stock}}{{[24" monitor]}} left{{/stock}}', { compat: true });
assert.strictEqual(template({ stock: { '24" monitor': 3 } }), '3 left');
