const assert = require('assert');
const sinon = require('./');

const store = { read() {} };
const read = sinon.stub(store, 'read').throws();
assert.throws(() => store.read('a'));

read.callsFake((key) => key.toUpperCase());
assert.strictEqual(store.read('a'), 'A');
