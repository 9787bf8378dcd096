// ml-cart as a protocol build. After `npm install` in this folder:
//   treeoracle conform -- node examples/ml-cart/build.js

const readline = require("node:readline");
const { DecisionTreeClassifier } = require("ml-cart");

const LEAST = { max_depth: 0, min_samples_split: 2 }; // the options that it has
const CONVENTIONS = { less_than: true, zero_gain_optional: true };

function lacks({ options: { criterion, ...limits }, nominal, weights }) {
  if (criterion !== "gini") return `the criterion ${criterion}`;
  if (nominal) return "nominal features";
  if (weights) return "weights";
  for (const [name, value] of Object.entries(limits)) {
    if (!(name in LEAST)) return `the option ${name}`;
    if (value < LEAST[name]) return "options out of range, which have no translation";
  }
  return null;
}

// It adds 1 / n to a share once for each row, so a share this near to a whole number of the leaf's
// rows is read as that. LightGBM's adapter has the same allowance.
const BLUR = 1e-12;

// From a leaf's distribution, which ends at the last class that it holds, to its probabilities.
function leafReader(root, rows, nClasses) {
  const sizes = new Map();
  for (const row of rows) {
    const leaf = root.classify(row);
    sizes.set(leaf, (sizes.get(leaf) ?? 0) + 1);
  }
  return (distribution) => {
    const [shares, n] = [distribution.getRow(0), sizes.get(distribution)];
    return Array.from({ length: nClasses }, (_, c) => {
      const share = shares[c] ?? 0;
      const whole = Math.round(share * n) / n;
      return Math.abs(share - whole) < BLUR ? whole : share;
    });
  };
}

function flatten(root, probabilities) {
  const queue = [root];
  const nodes = [];
  for (const node of queue) {
    if (node.left) {
      const children = [queue.push(node.left) - 1, queue.push(node.right) - 1];
      nodes.push({ feature: node.splitColumn, threshold: node.splitValue, children });
    } else {
      nodes.push({ probabilities: probabilities(node.distribution) });
    }
  }
  return nodes;
}

function answer(request) {
  const { options, data, labels, queries } = request;
  const unsupported = lacks(request);
  if (unsupported) return { unsupported };
  const tree = new DecisionTreeClassifier({
    minNumSamples: (options.min_samples_split ?? 2) - 1, // the largest node that stays a leaf
    maxDepth: options.max_depth ?? Infinity,
    gainThreshold: 0,
  });
  const rows = data.map((row) => row.map(Number));
  try {
    tree.train(rows, labels);
  } catch (error) {
    return { rejected: String(error) };
  }
  const probabilities = leafReader(tree.root, rows, new Set(labels).size);
  return {
    nodes: flatten(tree.root, probabilities),
    conventions: CONVENTIONS,
    predictions: queries.length ? tree.predict(queries) : [],
    probabilities: queries.map((row) => probabilities(tree.root.classify(row))),
  };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...answer(request) }));
});
