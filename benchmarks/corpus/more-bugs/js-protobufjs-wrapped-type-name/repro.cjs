const assert = require('assert');
const protobuf = require('./');

const { root } = protobuf.parse(`
  syntax = "proto3";
  package shop.billing;
  message Invoice { string id = 1; }
  message Order {
    shop.billing
        .Invoice invoice = 1;
  }
`);

root.resolveAll();
assert.strictEqual(root.lookupType('Order').fields.invoice.resolvedType.name, 'Invoice');
