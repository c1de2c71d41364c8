// NumPy's elementwise operations on doubles. Booleans are 0 and 1.

/** @typedef {(a: number, b: number, c: number) => number} Elementwise */

/** The remainder with the sign of the divisor. @type {Elementwise} */
const remainder = (a, b) => {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 !== b < 0 ? rest + b : rest;
};

/** Not `floor(a / b)`, whose rounding makes 1 // 0.1 ten. @type {Elementwise} */
const floorDivide = (a, b) => {
  if (b === 0) return a / b;
  const rest = a % b;
  const quotient = (a - rest) / b - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
  if (quotient === 0) return 0 * (a / b);
  const floor = Math.floor(quotient);
  return quotient - floor > 0.5 ? floor + 1 : floor;
};

/** Halves go to the even neighbour. @type {Elementwise} */
const rint = (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a));

/**
 * JavaScript's own bitwise operators keep only 32 bits of a number.
 * @param {(a: bigint, b: bigint) => bigint} operator
 * @returns {Elementwise}
 */
const bitwise = (operator) => (a, b) =>
  Number.isNaN(a + b) ? NaN : Number(operator(BigInt(a), BigInt(b)));

/** @type {Record<string, Elementwise>} */
export const ELEMENTWISE = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  power: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  floor_divide: floorDivide,
  remainder,
  fmod: (a, b) => a % b,
  negative: (a) => -a,
  absolute: Math.abs,
  sign: (a) => Math.sign(a) + 0,
  signbit: (a) => +(a < 0 || Object.is(a, -0)),
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  rint,
  sqrt: Math.sqrt,
  cbrt: Math.cbrt,
  exp: Math.exp,
  expm1: Math.expm1,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  log1p: Math.log1p,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  arcsin: Math.asin,
  arccos: Math.acos,
  arctan: Math.atan,
  arctan2: Math.atan2,
  hypot: (a, b) => Math.hypot(a, b),
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  arcsinh: Math.asinh,
  arccosh: Math.acosh,
  arctanh: Math.atanh,
  maximum: (a, b) => Math.max(a, b),
  minimum: (a, b) => Math.min(a, b),
  equal: (a, b) => +(a === b),
  not_equal: (a, b) => +(a !== b),
  less: (a, b) => +(a < b),
  less_equal: (a, b) => +(a <= b),
  greater: (a, b) => +(a > b),
  greater_equal: (a, b) => +(a >= b),
  isnan: (a) => +Number.isNaN(a),
  isfinite: (a) => +Number.isFinite(a),
  logical_and: (a, b) => +(a !== 0 && b !== 0),
  logical_or: (a, b) => +(a !== 0 || b !== 0),
  logical_xor: (a, b) => +((a !== 0) !== (b !== 0)),
  logical_not: (a) => +(a === 0),
  bitwise_and: bitwise((a, b) => a & b),
  bitwise_or: bitwise((a, b) => a | b),
  bitwise_xor: bitwise((a, b) => a ^ b),
  scramble: (a, b) => {
    let x = a ^ b;
    x = Math.imul(x ^ (x >>> 17), 0xed5ad4bb);
    x = Math.imul(x ^ (x >>> 11), 0xac4c1b51);
    x = Math.imul(x ^ (x >>> 15), 0x31848bab);
    return (x ^ (x >>> 14)) >>> 0;
  },
  where: (test, a, b) => (test ? a : b),
  // Where Python's own numbers would raise, as for 1 / 0, there is no value.
  defined: (result, left) => (Number.isFinite(left) && !Number.isFinite(result) ? NaN : result),
  position: (index, length) => {
    if (index < -length || index >= length) return NaN;
    return index < 0 ? index + length : index;
  },
};
