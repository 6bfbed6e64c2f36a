// Preloaded through NODE_OPTIONS into each Node process and worker of a run. It talks to V8's
// inspector in process, so no port is opened, and appends JSON lines that reports.py reads.
// Whatever goes wrong here stays here: the program must print and exit as it would have.
"use strict";

const fs = require("fs");
const path = require("path");
const { fileURLToPath } = require("url");

// Taken now, because tests replace these with mocks.
const { appendFileSync, readFileSync } = fs;
const { setImmediate, setTimeout } = require("timers");
const { stringify } = JSON;
const { now } = Date;
const { nextTick } = process;

const MAX_FRAMES = 100;
const MAX_FRAMES_WITH_VALUES = 4;
const MAX_REPORTS = 300;
const MAX_REPORTS_OF_ONE_THROW = 2;
// A program that throws constantly is left alone for a while once it has used up either share.
const PAUSES_IN_A_BURST = 300;
const MILLISECONDS_IN_A_BURST = 1000;
const REST_MILLISECONDS = 2000;
// How much of the code around a throw counts as its statement. Compiled code may be one line.
const CHARACTERS_BEFORE = 160;
const CHARACTERS_AFTER = 100;
const GENERATED_CHARACTERS = 300;

const LAUNCHER = /[\\/](?:npm|npx|pnpm|pnpx|yarn|corepack|tsc)(?:-cli)?(?:\.[cm]?js)?$/;
const DEPENDENCY = /[\\/](?:node_modules|\.yarn)[\\/]/;
const BUILT = /[\\/](?:dist|build|out|lib|esm|cjs|\.next|\.nuxt|\.output)[\\/].*\.[cm]?js$/;

const folder = process.env.STACKMEND_PROBE;
const scripts = new Map();
const builtIns = new Map();
const announcements = [];
const fromFiles = new Set();
const timesReported = new Map();
let session, roots, rootIsDependency, readable, values, reportFile;
let burst = { pauses: 0, milliseconds: 0, state: "all" };
let lastReported = { description: undefined, callFrames: [] };
let reports = 0;
let coverageIsDue = false;

function start() {
  if (!folder || LAUNCHER.test(process.argv[1] || "") || process.versions.deno) return;
  const list = (name) => readFileSync(path.join(folder, name), "utf8").split("\0").filter(Boolean);
  roots = list("roots");
  rootIsDependency = roots.some((root) => DEPENDENCY.test(root));
  readable = new Set(list("readable"));
  reportFile = path.join(folder, `${process.pid}-${require("worker_threads").threadId}.jsonl`);
  values = require("./values.cjs")(ask);

  session = new (require("inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", quietly(onScript));
  session.on("Debugger.scriptFailedToParse", quietly(onScript));
  session.on("Debugger.paused", quietly(onPause));
  if (!process.env.NODE_V8_COVERAGE) {
    ask("Profiler.enable");
    ask("Profiler.startPreciseCoverage", { callCount: false, detailed: false });
  }
  ask("Debugger.enable");
  ask("Debugger.setBreakpointsActive", { active: false });
  // "uncaught" would miss every error that a framework or a test runner catches.
  pauseOn("all");
  process.on("exit", quietly(reportCoverage));
}

function onScript({ params: { scriptId, url, sourceMapURL, startLine, startColumn, length } }) {
  if (url.startsWith("node:")) return void builtIns.set(scriptId, url);
  if (!rootIsDependency && DEPENDENCY.test(url)) return void fromFiles.add(scriptId);
  const file = url.startsWith("file:") ? fileURLToPath(url) : path.normalize(url.split("?")[0]);
  if (path.isAbsolute(file) || url.includes("://")) fromFiles.add(scriptId);
  const root = roots.find((candidate) => file.startsWith(candidate));
  const inner = root && file.slice(root.length - 1);
  if (!inner || DEPENDENCY.test(inner)) return;
  const hasMapFile = Boolean(sourceMapURL) && !sourceMapURL.startsWith("data:");
  const mayRead = readable.has(file) || hasMapFile || BUILT.test(inner);
  scripts.set(scriptId, { scriptId, file, sourceMapURL, startLine, startColumn, length, mayRead });
}

function onPause({ params: { callFrames, data: thrown } }) {
  if (!thrown) return;
  const began = now();
  if (willBeRethrownNatively(thrown, callFrames)) {
    ask("Debugger.setPauseOnExceptions", { state: "none" });
    nextTick(quietly(() => ask("Debugger.setPauseOnExceptions", { state: burst.state })));
  }
  values.keepStackUnread(thrown);
  reportThrow(thrown, callFrames);
  spend(began);
}

// Node's C++ catches what a vm script or the compiler throws, and throws it again. A pause on that
// second throw makes V8 forget to report the error: the program would end silently, with code 0.
function willBeRethrownNatively(thrown, callFrames) {
  const urls = callFrames.map((frame) => builtIns.get(frame.location.scriptId) || "");
  const isFromCompiler = thrown.className === "SyntaxError" && urls[0].includes("/modules/");
  return isFromCompiler || urls.some((url) => /^node:(?:internal\/)?vm\b/.test(url));
}

function reportThrow(thrown, callFrames) {
  const own = callFrames.filter(isReadable);
  const frames = own.slice(0, MAX_FRAMES_WITH_VALUES);
  if (frames.length === 0 || (reports >= MAX_REPORTS && !thrown.uncaught)) return;
  if (isThrownAgain(thrown, callFrames)) return;
  const message = values.messageOf(thrown);
  const key = stringify([message, frames.map((frame) => frame.location)]);
  timesReported.set(key, (timesReported.get(key) || 0) + 1);
  if (timesReported.get(key) > MAX_REPORTS_OF_ONE_THROW && !thrown.uncaught) return;
  reports += 1;
  lastReported = { description: thrown.subtype === "error" && thrown.description, callFrames };
  // A recursion counts once, so that what led into it is not cut off.
  const callers = new Map(own.slice(frames.length).map((one) => [stringify(one.location), one]));
  const outer = [...callers.values()].slice(0, MAX_FRAMES).map(placeOf);
  const generated = generatedPlace(thrown, callFrames);
  // Programs probe for optional modules all the time, and no local value explains a missing one.
  const describe = message.startsWith("Cannot find module ") ? placeOf : describeFrame;
  write([{ message, frames: [...frames.map(describe), ...outer], generated }]);
  reportCoverageSoon();
}

// The last error, passed on by one of its callers. Its first throw has said all there is to say.
function isThrownAgain({ description }, callFrames) {
  const outward = lastReported.callFrames.length - callFrames.length;
  if (!description || description !== lastReported.description || outward <= 0) return false;
  const [catcher, before] = [callFrames[0], lastReported.callFrames[outward]];
  return stringify(catcher.functionLocation) === stringify(before.functionLocation);
}

function isReadable({ location: { scriptId } }) {
  return scripts.has(scriptId) && scripts.get(scriptId).mayRead;
}

// Where code from `eval`, `new Function` or `vm` does not parse, or else its innermost frame.
function generatedPlace(thrown, callFrames) {
  const isGenerated = ({ scriptId }) => !fromFiles.has(scriptId) && !builtIns.has(scriptId);
  const unparsed = thrown.className === "SyntaxError" && placeOfError(thrown);
  if (unparsed && isGenerated(unparsed)) return [...textAround(unparsed), 0];
  const index = callFrames.findIndex((frame) => isGenerated(frame.location));
  if (index < 0) return [];
  const depth = callFrames.slice(0, index).filter(isReadable).length;
  return [...textAround(callFrames[index].location), depth];
}

function placeOfError({ objectId }) {
  const details = (ask("Runtime.getExceptionDetails", { errorObjectId: objectId }) || {})
    .exceptionDetails;
  return details && details.scriptId && details;
}

function textAround({ scriptId, lineNumber, columnNumber }) {
  const source = sourceOf(scriptId);
  const at = lineStartsOf(source)[lineNumber] + columnNumber;
  return [
    source.slice(Math.max(at - GENERATED_CHARACTERS, 0), at),
    source.slice(at, at + 1),
    source.slice(at + 1, at + GENERATED_CHARACTERS),
  ];
}

function placeOf({ location: { scriptId, lineNumber, columnNumber }, functionName }) {
  announced(scripts.get(scriptId));
  return { script: scriptId, at: [lineNumber + 1, columnNumber], function: functionName };
}

function describeFrame(frame) {
  const { scriptId, lineNumber, columnNumber } = frame.location;
  const script = opened(scripts.get(scriptId));
  const row = lineNumber - script.startLine;
  const offset = script.lineStarts[row] + columnNumber - (row === 0 ? script.startColumn : 0);
  const from = Math.max(offset - CHARACTERS_BEFORE, 0);
  const nearby = script.source.slice(from, offset + CHARACTERS_AFTER);
  const words = new Set(nearby.match(/[\p{ID_Continue}$#]+/gu));
  return { ...placeOf(frame), values: values.ofFrame(frame, words) };
}

// Test runners kill their workers and servers never end, so the exit event may not come.
function reportCoverageSoon() {
  if (coverageIsDue) return;
  coverageIsDue = true;
  const report = () => {
    const began = now();
    coverageIsDue = false;
    reportCoverage();
    spend(began);
  };
  setImmediate(quietly(report)).unref();
}

function reportCoverage() {
  if (scripts.size === 0) return;
  const lines = [];
  // Unlike takePreciseCoverage, this resets no counter that the user's own coverage tool needs.
  for (const { scriptId, functions } of ask("Profiler.getBestEffortCoverage").result) {
    if (!scripts.has(scriptId)) continue;
    const script = announced(scripts.get(scriptId));
    const offsets = functions
      .filter((entry) => entry.ranges[0].count > 0 && isWrittenByUser(entry, script))
      .map((entry) => entry.ranges[0].startOffset)
      .filter((offset) => !script.reported.has(offset));
    offsets.forEach((offset) => script.reported.add(offset));
    if (offsets.length > 0) {
      lines.push({ script: scriptId, ran: offsets.map((offset) => positionOf(offset, script)) });
    }
  }
  write(lines);
}

// V8 also lists the script itself, class initializers, and the wrapper that a runner adds.
function isWrittenByUser({ functionName, ranges: [{ startOffset, endOffset }] }, script) {
  const isScript = functionName === "" && startOffset === 0 && endOffset >= script.length;
  if (isScript || functionName.startsWith("<")) return false;
  const { mapComment } = opened(script);
  return !(startOffset < mapComment && mapComment < endOffset);
}

function positionOf(offset, { lineStarts, startLine, startColumn }) {
  let [low, high] = [0, lineStarts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (lineStarts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return [startLine + low + 1, offset - lineStarts[low] + (low === 0 ? startColumn : 0)];
}

function announced(script) {
  if (script.reported) return script;
  announcements.push({ script: script.scriptId, file: script.file, map: script.sourceMapURL });
  return Object.assign(script, { reported: new Set() });
}

// Fetches a script's text, the first time that it is needed.
function opened(script) {
  if (script.source !== undefined) return script;
  const source = sourceOf(script.scriptId);
  const mapComment = script.sourceMapURL ? source.lastIndexOf("sourceMappingURL=") : -1;
  return Object.assign(script, { source, lineStarts: lineStartsOf(source), mapComment });
}

function sourceOf(scriptId) {
  return (ask("Debugger.getScriptSource", { scriptId }) || { scriptSource: "" }).scriptSource;
}

function lineStartsOf(source) {
  const lineStarts = [0];
  const lineBreak = /\r\n?|[\n\u2028\u2029]/g;
  while (lineBreak.test(source)) lineStarts.push(lineBreak.lastIndex);
  return lineStarts;
}

function spend(began) {
  burst.pauses += 1;
  burst.milliseconds += now() - began;
  if (burst.pauses < PAUSES_IN_A_BURST && burst.milliseconds < MILLISECONDS_IN_A_BURST) return;
  if (burst.state === "all") setTimeout(quietly(() => pauseOn("all")), REST_MILLISECONDS).unref();
  pauseOn(burst.state === "all" ? "uncaught" : "none");
}

function pauseOn(state) {
  burst = { pauses: 0, milliseconds: 0, state };
  ask("Debugger.setPauseOnExceptions", { state });
}

// A session on the program's own thread answers before `post` returns.
function ask(method, params) {
  let answer;
  session.post(method, params, (_, result) => (answer = result));
  return answer;
}

function write(findings) {
  const lines = [...announcements.splice(0), ...findings];
  appendFileSync(reportFile, lines.map((line) => `${stringify(line)}\n`).join(""));
}

function quietly(action) {
  return (argument) => {
    try {
      action(argument);
    } catch {
      // The job goes on with less evidence.
    }
  };
}

quietly(start)();
