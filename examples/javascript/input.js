// Checks a case and fills in the defaults.
"use strict";

class Rejected extends Error {}
class Unsupported extends Error {}

const KNOWN_OPTIONS = [
  "criterion", "max_depth", "min_samples_split", "min_samples_leaf", "min_gain", "nominal",
  "box", "max_features", "seed", "n_trees", "bootstrap", "generative",
];

function demand(condition, rule, message) {
  if (!condition) throw new Rejected(`${message} [${rule}]`);
}

const isList = (value, length) => Array.isArray(value) && value.length === length;
const isWhole = (value, least, most = Infinity) =>
  Number.isInteger(value) && least <= value && value <= most;

function checkSupport(request, options) {
  const unknown = Object.keys(options).find((name) => !KNOWN_OPTIONS.includes(name));
  if (unknown !== undefined) throw new Unsupported(`the option ${unknown}`);
  if (request.nominal?.length || options.nominal?.length) throw new Unsupported("nominal features");
  if (options.criterion === "loo-uncorrected") throw new Unsupported("loo-uncorrected");
  if (options.generative === true) throw new Unsupported("the generative classifier");
}

function checkRows(rows, width) {
  demand(Array.isArray(rows), "input.shape", "rows must come in a list");
  for (const row of rows) {
    demand(isList(row, width), "input.shape", `every row needs ${width} values`);
    // Number.isFinite also refuses null, and the text in which NaN and the infinities travel.
    demand(row.every(Number.isFinite), "input.finite", "every value must be a finite number");
  }
}

function checkLabels(labels, rowCount) {
  demand(Array.isArray(labels), "input.labels", "a decision tree needs labels");
  demand(labels.length === rowCount, "input.shape", "every row needs one label");
  const isIndex = (label) => isWhole(label, 0, rowCount - 1);
  demand(labels.every(isIndex), "input.labels", "labels must be class indices");
}

function checkWeights(weights, rowCount) {
  demand(isList(weights, rowCount), "input.shape", "every row needs one weight");
  demand(weights.every((w) => isWhole(w, 0)), "input.weights", "weights must be whole, 0 or more");
  checkTotal(weights);
}

function checkTotal(weights) {
  // A sum of Numbers would round 2^53 + 1 down to the limit.
  const total = weights.reduce((sum, w) => sum + BigInt(w), 0n);
  demand(total >= 1n && total <= 1n << 53n, "input.weights", "the total must be 1 to 2^53");
}

function checkBox(box, rows, width) {
  const isCorner = (corner) => isList(corner, width) && corner.every(Number.isFinite);
  demand(isList(box, 2) && box.every(isCorner), "input.box", "a box is two finite corners");
  const [lower, upper] = box;
  demand(lower.every((m, j) => m < upper[j]), "input.box", "every side needs a width");
  demand(rows.every((row) => contains(box, row.x)), "input.box", "a row lies outside the box");
}

// A box includes its faces [input.box] [density.outside].
function contains([lower, upper], x) {
  return x.every((value, j) => lower[j] <= value && value <= upper[j]);
}

// [input.options]
function readOptions(options, width) {
  function option(name, fallback, isValid) {
    const value = options[name] ?? null;
    demand(value === null || isValid(value), "input.options", `${name} cannot have that value`);
    return value ?? fallback;
  }
  const criterion = option("criterion", "gini", (v) => ["gini", "entropy", "loo"].includes(v));
  const isDensity = criterion === "loo";
  const treeCount = option("n_trees", null, (v) => isWhole(v, 1, 100000));
  const isForest = treeCount !== null;
  const named = new Map([["all", width], ["sqrt", Math.floor(Math.sqrt(width))]]);
  const isFeatureCount = (v) => named.has(v) || isWhole(v, 1, width);
  const maxFeatures = option("max_features", isForest ? "sqrt" : "all", isFeatureCount);
  option("generative", false, (v) => v === false);
  option("nominal", [], (v) => isList(v, 0));
  return {
    criterion,
    isDensity,
    isForest,
    treeCount: treeCount ?? 1,
    maxFeatures: named.get(maxFeatures) ?? maxFeatures,
    maxDepth: option("max_depth", Infinity, (v) => isWhole(v, 0)),
    minSamplesSplit: option("min_samples_split", isDensity ? 20 : 2, (v) => isWhole(v, 2)),
    minSamplesLeaf: option("min_samples_leaf", 1, (v) => isWhole(v, 1)),
    minGain: option("min_gain", null, (v) => Number.isFinite(v) && v >= 0),
    box: option("box", null, () => isDensity),
    seed: option("seed", 0, (v) => isWhole(v, 0) && v < 2 ** 64),
    bootstrap: option("bootstrap", isForest, (v) => isForest && typeof v === "boolean"),
  };
}

// Returns the rows as { x, label, weight }, the queries and the settings, or throws.
function readCase(request) {
  const { data, labels } = request;
  const options = request.options ?? {};
  checkSupport(request, options);
  demand(Array.isArray(data) && data[0]?.length > 0, "input.shape", "the data is empty");
  const width = data[0].length;
  const queries = request.queries ?? [];
  const weights = request.weights ?? data.map(() => 1);
  checkRows(data, width);
  checkRows(queries, width);
  checkWeights(weights, data.length);

  const settings = readOptions(options, width);
  if (!settings.isDensity) {
    checkLabels(labels, data.length);
    // Counted before any row is dropped: a label of weight 0 is still a class [input.labels].
    settings.classCount = labels.reduce((a, b) => Math.max(a, b)) + 1;
  } else {
    // With all rows in one class, the code that counts classes serves density trees too.
    settings.classCount = 1;
  }
  const rows = data
    .map((x, i) => ({ x, label: settings.isDensity ? 0 : labels[i], weight: weights[i] }))
    .filter((row) => row.weight > 0); // [weights.limits]
  if (settings.box !== null) checkBox(settings.box, rows, width);
  return { rows, queries, settings };
}

module.exports = { Rejected, Unsupported, readCase, checkTotal, contains };
