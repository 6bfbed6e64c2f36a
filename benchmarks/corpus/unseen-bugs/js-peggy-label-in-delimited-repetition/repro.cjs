const assert = require('assert');
const peggy = require('./');

const parser = peggy.generate(`
  sizes = unit:unit ":" @(n:number { return unit.toMillimetres(n); })|1.., ","|
  unit = "cm" { return { toMillimetres: (n) => n * 10 }; }
  number = digits:$[0-9]+ { return Number(digits); }
`);
assert.deepStrictEqual(parser.parse('cm:1,2,30'), [10, 20, 300]);
