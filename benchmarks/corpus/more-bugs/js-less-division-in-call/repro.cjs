const assert = require('assert');
const less = require('./');

const source = `
@gutter: 10px;
@compact: true;
.row { padding: floor(if((@compact), (@gutter / 3), @gutter)); }
`;

less.render(source).then(({ css }) => {
  assert.match(css, /padding: 3px/);
});
