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

// A leaf's distribution ends at the last class that it holds.
function probabilities(distribution, nClasses) {
  const shares = distribution.getRow(0);
  return Array.from({ length: nClasses }, (_, c) => shares[c] ?? 0);
}

function flatten(root, nClasses) {
  const queue = [root];
  const nodes = [];
  for (const node of queue) {
    if (node.left) {
      const children = [queue.push(node.left) - 1, queue.push(node.right) - 1];
      nodes.push({ feature: node.splitColumn, threshold: node.splitValue, children });
    } else {
      nodes.push({ probabilities: probabilities(node.distribution, nClasses) });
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
  const nClasses = new Set(labels).size;
  return {
    nodes: flatten(tree.root, nClasses),
    conventions: CONVENTIONS,
    predictions: queries.length ? tree.predict(queries) : [],
    probabilities: queries.map((row) => probabilities(tree.root.classify(row), nClasses)),
  };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...answer(request) }));
});
