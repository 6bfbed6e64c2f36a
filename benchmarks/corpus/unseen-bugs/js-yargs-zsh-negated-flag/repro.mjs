import assert from 'assert';
import yargs from './index.mjs';

process.env.SHELL = 'zsh';
const cli = yargs([])
  .parserConfiguration({ 'boolean-negation': true })
  .option('color', { type: 'boolean', default: true, describe: 'Use colors' })
  .completion();
const completions = await cli.getCompletion(['--']);
assert.ok(completions.some((line) => line.startsWith('--no-color')));
