import assert from 'assert';
import { lexer, parse, walk } from './lib/index.js';

const errors = [];
walk(parse('@media print { a { color: red } } @font-face { font-family: Body }'), (node) => {
  if (node.type === 'Atrule') errors.push(lexer.matchAtrulePrelude(node.name, node.prelude).error);
});
assert.deepStrictEqual(errors, [null, null]);
