const assert = require('assert');
const postcss = require('./');
const scss = require('postcss-scss');

const recolor = {
  postcssPlugin: 'recolor',
  Declaration: {
    color(declaration) {
      declaration.value = 'navy';
    },
  },
};

const result = postcss([recolor]).process('.menu { a { color: red } }', { from: undefined, parser: scss });
assert.strictEqual(result.css, '.menu { a { color: navy } }');
