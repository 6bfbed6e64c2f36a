const assert = require('assert');
const YAML = require('./');

const source = `%TAG !shop! tag:example.com,2024:types# # our own types
---
price: !shop!money 12 EUR
`;
const money = { tag: 'tag:example.com,2024:types#money', resolve: (text) => text.split(' ') };

assert.deepStrictEqual(YAML.parse(source, { customTags: [money] }), { price: ['12', 'EUR'] });
