const assert = require('assert');
const http = require('http');
const express = require('./');

const app = express();
const request = Object.setPrototypeOf(new http.IncomingMessage(), app.request);
const response = Object.setPrototypeOf(new http.ServerResponse(request), app.response);

response.location(new URL('/login?next=cart', 'https://shop.example.com'));
assert.strictEqual(response.get('Location'), 'https://shop.example.com/login?next=cart');
