const assert = require('assert');
const stylelint = require('./');

stylelint
  .lint({
    code: '.spinner { animation: none; }\n.toast { animation: fade 20ms; }\n',
    config: { rules: { 'time-min-milliseconds': [100, { ignore: ['delay'] }] } },
  })
  .then(({ results }) => {
    assert.deepStrictEqual(results[0].warnings.map((warning) => warning.line), [2]);
  });
