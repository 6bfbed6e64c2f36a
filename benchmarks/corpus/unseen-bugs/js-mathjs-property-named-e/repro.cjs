const assert = require('assert');
const math = require('./');

const scope = { orbit: { a: 10, e: { value: 0.5 } } };
assert.strictEqual(math.evaluate('orbit.a * (1 - orbit.e.value)', scope), 5);
