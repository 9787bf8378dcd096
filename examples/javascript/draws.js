// The portable random draws. Keys and words are BigInts, since a Number holds only 53 bits.
"use strict";

const WORDS = 1n << 64n;

// SplitMix64 [draw.generator]. BigInts never wrap, so each step is cut back to 64 bits.
function output(seed, i) {
  let z = (seed + BigInt(i + 1) * 0x9e3779b97f4a7c15n) % WORDS;
  z = ((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n) % WORDS;
  z = ((z ^ (z >> 27n)) * 0x94d049bb133111ebn) % WORDS;
  return z ^ (z >> 31n);
}

// [draw.keys]
const treeKey = (seed, t) => output(BigInt(seed), t);
const rootKey = (key) => output(key, 1);
const childKey = (key, i) => output(key, 1 + i);

function streamOf(key) {
  const seed = output(key, 0);
  let i = 0;
  return () => output(seed, i++);
}

// The highest words would favour small results, so they are thrown away [draw.bounded].
function drawBelow(bound, nextWord) {
  const b = BigInt(bound);
  let word = nextWord();
  while (word >= WORDS - (WORDS % b)) word = nextWord();
  return Number(word % b);
}

// Which of the features with a legal candidate compete at a node [draw.features].
function drawFeatures(usable, wanted, key) {
  if (usable.length <= wanted) return usable;
  const list = [...usable];
  const stream = streamOf(key);
  for (let i = 0; i < wanted; i++) {
    const other = i + drawBelow(list.length - i, stream);
    [list[i], list[other]] = [list[other], list[i]];
  }
  return list.slice(0, wanted).sort((a, b) => a - b);
}

// One tree's rows, from those of nonzero weight [draw.bootstrap].
function bootstrap(rows, key) {
  const stream = streamOf(key);
  const times = rows.map(() => 0);
  for (let i = 0; i < rows.length; i++) times[drawBelow(rows.length, stream)]++;
  return rows
    .map((row, i) => ({ ...row, weight: row.weight * times[i] }))
    .filter((row) => row.weight > 0);
}

module.exports = { treeKey, rootKey, childKey, drawFeatures, bootstrap };
