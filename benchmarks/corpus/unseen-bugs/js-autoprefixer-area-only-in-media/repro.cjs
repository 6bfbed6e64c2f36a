const assert = require('assert');
const postcss = require('postcss');
const autoprefixer = require('./');

const css = `
.page { display: grid; grid-template-areas: "head" "main"; }
@media (min-width: 60em) {
  .page { grid-template-areas: "head head" "side main"; }
}
.sidebar { grid-area: side; }
`;
const plugin = autoprefixer({ grid: true, overrideBrowserslist: ['ie 11'] });
const output = postcss([plugin]).process(css, { from: undefined }).css;
assert.match(output, /-ms-grid-row: 2/);
