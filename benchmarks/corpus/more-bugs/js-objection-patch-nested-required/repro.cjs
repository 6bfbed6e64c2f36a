const assert = require('assert');
const { Model } = require('./');

class Customer extends Model {
  static tableName = 'customers';
  static jsonSchema = {
    type: 'object',
    required: ['name'],
    properties: {
      name: { type: 'string' },
      address: {
        type: 'object',
        required: ['street', 'city'],
        properties: { street: { type: 'string' }, city: { type: 'string' } },
      },
    },
  };
}

const change = Customer.fromJson({ address: { city: 'Bergen' } }, { patch: true });
assert.deepStrictEqual(change.toJSON(), { address: { city: 'Bergen' } });
