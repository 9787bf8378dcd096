// Binary64 with a wider exponent. Volumes and leave-one-out scores can leave the range of a
// Number, and overflow and underflow are not excused as rounding [rounding.score].
//
// A wide number { digits, steps } stands for digits * STEP^steps. Scaling by a power of two is
// exact, so each operation rounds once, just as it would on plain Numbers.
"use strict";

const STEP = Number(1n << 256n);

// Keeps 1 <= |digits| < STEP, so that no product or quotient of digits leaves the range.
function from(digits, steps = 0) {
  if (digits === 0) return { digits: 0, steps: 0 };
  for (; Math.abs(digits) >= STEP; steps++) digits /= STEP;
  for (; Math.abs(digits) < 1; steps--) digits *= STEP;
  return { digits, steps };
}

function toNumber({ digits, steps }) {
  for (; steps > 0; steps--) digits *= STEP;
  for (; steps < 0; steps++) digits /= STEP;
  return digits;
}

function add(a, b) {
  if (a.digits === 0) return b;
  if (b.digits === 0) return a;
  const steps = Math.max(a.steps, b.steps);
  const aligned = (x) => toNumber({ digits: x.digits, steps: x.steps - steps });
  return from(aligned(a) + aligned(b), steps);
}

const subtract = (a, b) => add(a, from(-b.digits, b.steps));
const multiply = (a, b) => from(a.digits * b.digits, a.steps + b.steps);
const divide = (a, b) => from(a.digits / b.digits, a.steps - b.steps);
const less = (a, b) => subtract(a, b).digits < 0;

module.exports = { from, toNumber, add, subtract, multiply, divide, less };
