const assert = require('assert');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { twig } = require('./src/twig');

const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'views-'));
process.on('exit', () => fs.rmSync(dir, { recursive: true }));
fs.writeFileSync(path.join(dir, 'base.twig'), '<main>{% block body %}{% endblock %}</main>');
fs.writeFileSync(path.join(dir, 'page.twig'), '{% extends ["themed.twig", "base.twig"] %}{% block body %}Hi{% endblock %}');

const page = twig({ path: path.join(dir, 'page.twig'), async: false, rethrow: true });
assert.strictEqual(page.render({}).toString(), '<main>Hi</main>');
