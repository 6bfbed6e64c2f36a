const assert = require('assert');
const fs = require('fs');
const os = require('os');
const path = require('path');
const stylus = require('./');

const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'styles-'));
process.on('exit', () => fs.rmSync(dir, { recursive: true }));
fs.writeFileSync(path.join(dir, 'overrides.styl'), '\n');
fs.writeFileSync(path.join(dir, 'button.styl'), '@import "overrides"\n.button\n  margin 0\n');

const css = stylus.render('@import "overrides"\n@import "button"\n', { paths: [dir] });
assert.match(css, /\.button/);
