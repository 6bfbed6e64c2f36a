const assert = require('assert');
const markdown = require('./')();

const html = markdown.render('Subtotal~~~~42~~~~~~');
assert.match(html, /<s>.*42.*<\/s>/);
