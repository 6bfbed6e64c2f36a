const assert = require('assert');
const math = require('./');

const weights = math.matrix([[1, 2, 3], [4, 5, 6]]);
const pairs = math.reshape(weights, [3, 2]);
assert.deepStrictEqual(pairs.size(), [3, 2]);

assert.deepStrictEqual(math.multiply(weights, [1, 0, 1]).toArray(), [4, 10]);
