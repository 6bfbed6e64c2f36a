const assert = require('assert');
const { DOMParser } = require('./');

const document = new DOMParser().parseFromString('<feed><ad/><post/><ad/><ad/></feed>', 'text/xml');
const ads = document.getElementsByTagName('ad');

for (let ad = ads.item(0); ad; ad = ads.item(0)) {
  ad.parentNode.removeChild(ad);
}
assert.strictEqual(document.toString(), '<feed><post/></feed>');
