// A build in plain binary64: decision trees, density trees and forests on numeric features.
// It follows docs/validate/specification.md, whose rules are cited in square brackets, and speaks
// docs/validate/protocol.md. It needs Node.js 18 or later and no packages. To check it:
//
//     treeoracle conform -- node examples/javascript/build.js
"use strict";

const readline = require("node:readline");
const draws = require("./draws.js");
const wide = require("./wide.js");
const { Rejected, Unsupported, readCase, checkTotal, contains } = require("./input.js");

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

// Boxes, each [lower corner, upper corner]

// The float next to a nonzero x, upwards (1) or downwards (-1). Floats of one sign have
// consecutive bit patterns, in order of magnitude.
function neighbour(x, direction) {
  const float = new Float64Array([x]);
  new BigInt64Array(float.buffer)[0] += BigInt(direction * Math.sign(x));
  return float[0];
}

// [box.constant]
function widen(c, direction) {
  const end = c + direction / 2;
  if (end !== c) return end;
  const next = neighbour(c, direction);
  return Number.isFinite(next) ? next : c;
}

// [box.root]
function boxAround(rows) {
  const sides = rows[0].x.map((_, j) => {
    const least = rows.reduce((m, row) => Math.min(m, row.x[j]), Infinity);
    const greatest = rows.reduce((m, row) => Math.max(m, row.x[j]), -Infinity);
    return least < greatest ? [least, greatest] : [widen(least, -1), widen(least, 1)];
  });
  return [sides.map((side) => side[0]), sides.map((side) => side[1])];
}

// [box.children]
function cutBox([lower, upper], feature, threshold) {
  const moved = (corner) => corner.map((value, j) => (j === feature ? threshold : value));
  return [[lower, moved(upper)], [moved(lower), upper]];
}

const distance = (from, to) => wide.subtract(wide.from(to), wide.from(from));

function volume([lower, upper]) {
  return lower.map((m, j) => distance(m, upper[j])).reduce(wide.multiply);
}

// Scores. A `tree` is the settings, with the tree's total weight N as `weight`.

// [leaf.counts] [weights.scores]
function countClasses(rows, tree) {
  const counts = new Array(tree.classCount).fill(0);
  for (const row of rows) counts[row.label] += row.weight;
  return counts;
}

// Weight times impurity [score.gini] [score.entropy]. The entropy score's division by the
// parent's weight is left out: it changes no order, and both gains then have one formula.
function impurity(counts, tree) {
  const n = sum(counts);
  if (tree.criterion === "gini") return n - sum(counts.map((c) => c * c)) / n;
  return sum(counts.map((c) => (c > 0 ? c * Math.log2(n / c) : 0)));
}

// The leave-one-out error of weight k in the whole of a node's box, v = 1 [score.loo].
function looError(k, tree) {
  const N = tree.weight;
  return wide.from((k / N) * (k / N - (2 * (k - 1)) / (N - 1)));
}

// Only `loo` needs the range of wide numbers, but one kind of score keeps the search simple.
function scoreOf(node, feature, threshold, left, tree) {
  // Counts are whole numbers, so no error piles up from one candidate to the next.
  const right = node.counts.map((count, c) => count - left[c]);
  if (!tree.isDensity) return wide.from(impurity(left, tree) + impurity(right, tree));
  const [m, M] = node.box.map((corner) => corner[feature]);
  const vl = wide.divide(distance(m, threshold), distance(m, M));
  const vr = wide.divide(distance(threshold, M), distance(m, M)); // 1 - vl could cancel to 0
  return wide.add(
    wide.divide(looError(sum(left), tree), vl),
    wide.divide(looError(sum(right), tree), vr),
  );
}

// [stop.min_gain]
function gainOf(node, score, tree) {
  if (tree.isDensity) {
    return wide.divide(wide.subtract(looError(sum(node.counts), tree), score), volume(node.box));
  }
  return wide.from((impurity(node.counts, tree) - wide.toNumber(score)) / tree.weight);
}

// Choosing a split

// [threshold.midpoint]
function midpoint(a, b) {
  const t = Number.isFinite(a + b) ? (a + b) / 2 : a / 2 + b / 2;
  return t === b ? a : t; // between neighbouring floats; t = b would send b to the left too
}

// The best legal candidate on one feature, or null if it has none.
function bestOnFeature(node, feature, tree) {
  const rows = [...node.rows].sort((p, q) => p.x[feature] - q.x[feature]);
  const left = node.counts.map(() => 0);
  let best = null;
  for (let i = 1; i < rows.length; i++) {
    left[rows[i - 1].label] += rows[i - 1].weight;
    const [a, b] = [rows[i - 1].x[feature], rows[i].x[feature]];
    if (a === b) continue; // no tolerance [number.exact]
    if (Math.min(i, rows.length - i) < tree.minSamplesLeaf) continue; // [split.min_samples_leaf]
    const threshold = midpoint(a, b);
    if (tree.isDensity && threshold === node.box[0][feature]) continue; // [box.zero_width]
    const score = scoreOf(node, feature, threshold, left, tree);
    best = better(best, { feature, threshold, score });
  }
  return best;
}

// A later candidate must be strictly lower to win [split.best] [ties.first].
function better(earlier, later) {
  return earlier === null || wide.less(later.score, earlier.score) ? later : earlier;
}

// Returns { features, split }. A leaf has no split, and no features if it ends before the draw.
function chooseSplit(node, tree) {
  const isPure = node.counts.filter((count) => count > 0).length === 1;
  if (!tree.isDensity && isPure) return {}; // [stop.pure]
  if (node.rows.length < tree.minSamplesSplit) return {}; // [stop.min_samples_split]
  if (node.depth >= tree.maxDepth) return {}; // [stop.max_depth]

  // Every feature is searched, since the draw is among those with a candidate [draw.features].
  const candidates = node.rows[0].x.map((_, j) => bestOnFeature(node, j, tree));
  const usable = candidates.filter((c) => c !== null).map((c) => c.feature);
  if (usable.length === 0) return {}; // [stop.no_candidate]
  const features = draws.drawFeatures(usable, tree.maxFeatures, node.key);
  const split = features.map((j) => candidates[j]).reduce(better);

  // Without min_gain, even a split that gains nothing is made [growth.continue].
  if (tree.minGain === null) return { features, split };
  const gainsEnough = wide.less(wide.from(tree.minGain), gainOf(node, split.score, tree));
  return gainsEnough ? { features, split } : { features }; // [stop.min_gain]
}

// Growth

// 0 for the left child, 1 for the right [threshold.left].
const sideOf = (x, { feature, threshold }) => (x[feature] <= threshold ? 0 : 1);

function childrenOf(node, split) {
  const boxes = node.box && cutBox(node.box, split.feature, split.threshold);
  return [0, 1].map((side) => ({
    rows: node.rows.filter((row) => sideOf(row.x, split) === side),
    box: boxes && boxes[side],
    depth: node.depth + 1,
    key: draws.childKey(node.key, side),
  }));
}

// What a leaf answers: a wide density [leaf.density], or [leaf.probabilities].
function leafValues({ counts, box }, tree) {
  const count = sum(counts);
  if (!tree.isDensity) return { counts, probabilities: counts.map((c) => c / count) };
  return { count, density: wide.divide(wide.from(count / tree.weight), volume(box)) };
}

// Returns a flat list of nodes [file.tree]. A tree may be as deep as it has rows, so the nodes
// wait on a stack of our own and not on the call stack [growth.stack].
function growTree(rows, box, key, settings) {
  const tree = { ...settings, weight: sum(rows.map((row) => row.weight)) };
  const nodes = [null];
  const stack = [{ index: 0, rows, box, depth: 0, key: draws.rootKey(key) }];
  while (stack.length > 0) {
    const node = stack.pop();
    node.counts = countClasses(node.rows, tree);
    const { features, split } = chooseSplit(node, tree);
    if (split === undefined) {
      nodes[node.index] = { features, ...leafValues(node, tree) };
      continue;
    }
    const children = [];
    for (const child of childrenOf(node, split)) {
      children.push(nodes.length);
      stack.push({ ...child, index: nodes.length });
      nodes.push(null); // filled in when the child is popped
    }
    nodes[node.index] = { features, feature: split.feature, threshold: split.threshold, children };
  }
  return nodes;
}

// A single tree is grown as a forest of one, without a bootstrap [forest.trees].
function growForest(rows, settings) {
  return Array.from({ length: settings.treeCount }, (_, t) => {
    const key = draws.treeKey(settings.seed, t);
    const sample = settings.bootstrap ? draws.bootstrap(rows, key) : rows;
    checkTotal(sample.map((row) => row.weight));
    const box = settings.isDensity ? settings.box ?? boxAround(sample) : null;
    return { box, nodes: growTree(sample, box, key, settings) };
  });
}

// Answers

function findLeaf(nodes, x) {
  let node = nodes[0];
  while (node.children) node = nodes[node.children[sideOf(x, node)]];
  return node;
}

// [forest.vote]
function probabilitiesAt(forest, x) {
  const votes = forest.map(({ nodes }) => findLeaf(nodes, x).probabilities);
  return votes[0].map((_, c) => sum(votes.map((vote) => vote[c])) / votes.length);
}

// A tie goes to the first class [leaf.vote] [forest.vote].
function firstLargest(values) {
  return values.reduce((best, value, c) => (value > values[best] ? c : best), 0);
}

// The mean is taken in wide numbers: it may fit where one tree's density does not.
function densityAt(forest, x) {
  const total = forest
    .filter(({ box }) => contains(box, x)) // [density.outside]
    .map(({ nodes }) => findLeaf(nodes, x).density)
    .reduce((a, b) => wide.add(a, b), wide.from(0));
  return wide.divide(total, wide.from(forest.length)); // [forest.density]
}

// The protocol

function solve(request) {
  const { rows, queries, settings } = readCase(request);
  const forest = growForest(rows, settings);
  const trees = forest.map(({ nodes }) => ({ nodes }));
  const model = settings.isForest ? { trees } : trees[0];
  if (settings.isDensity) {
    return { ...model, densities: queries.map((x) => densityAt(forest, x)) };
  }
  const probabilities = queries.map((x) => probabilitiesAt(forest, x));
  return { ...model, predictions: probabilities.map(firstLargest), probabilities };
}

function replyTo(request) {
  try {
    return { id: request.id, ...solve(request) };
  } catch (error) {
    if (error instanceof Rejected) return { id: request.id, rejected: error.message };
    if (error instanceof Unsupported) return { id: request.id, unsupported: error.message };
    throw error; // a bug must not pass for a refusal
  }
}

// Wide numbers are written as plain ones. JSON has no infinity, so that travels as text.
function encode(_key, value) {
  if (value?.digits === undefined) return value;
  const number = wide.toNumber(value);
  return Number.isFinite(number) ? number : String(number);
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  if (line.trim() !== "") console.log(JSON.stringify(replyTo(JSON.parse(line)), encode));
});
