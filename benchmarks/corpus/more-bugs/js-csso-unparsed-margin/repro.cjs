const assert = require('assert');
const csso = require('./');

const { css } = csso.minify('.card { margin-top: 4px; margin: {{ gap }}; color: #ff0000 }');
assert.match(css, /color:red/);
