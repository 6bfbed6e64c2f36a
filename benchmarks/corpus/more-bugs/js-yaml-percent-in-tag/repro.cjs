const assert = require('assert');
const YAML = require('./');

const document = YAML.parseDocument('name: sale\ndiscount: !!50%ff yes\n');
assert.ok(document.errors.length > 0);
assert.strictEqual(document.get('name'), 'sale');
