const assert = require('assert');
const knex = require('./')({ client: 'mysql' });

const query = knex('cities')
  .select('name')
  .where('capital', true)
  .orWhereJsonPath('statistics', '$.population', '>', 500000)
  .toSQL();

assert.deepStrictEqual(query.bindings, [true, '$.population', 500000]);
