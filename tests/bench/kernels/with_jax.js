// workloads.py in jax-js, on WebAssembly in float64, with each step under `jit`.
// An array there is freed by its first use, so every use but the last takes a `.ref`.
import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";

export async function prepared(data, shapes) {
  await init("wasm");
  defaultDevice("wasm");
  const pairs = Object.keys(data).map((name) => [name, array(data[name]).reshape(shapes[name])]);
  return Object.fromEntries(pairs);
}

const array = (numbers) => np.array(Float64Array.from(numbers), { dtype: np.float64 });
const scalar = (number) => array([number]).reshape([]);
const float = (values) => values.astype(np.float64);
const zeros = (...shape) => np.zeros(shape, { dtype: np.float64 });

/** The last state's first array or, with `everyState`, each state's. */
async function iterate(step, start, given, steps, everyState = false) {
  const [kept, lent] = [[], () => given.map((each) => each.ref)];
  let state = start;
  for (let n = 0; n < steps; n++) {
    // Read one by one, since a stack of thousands of arrays overflows the call stack.
    if (everyState) kept.push(...state[0].ref.dataSync());
    state = step(...state, ...lent());
  }
  for (const other of state.slice(1)) other.dispose();
  const last = await state[0].data();
  return everyState ? [...kept, ...last] : last;
}

const descend = jit((w3, w2, w1, x, labels, k) => {
  const first = np.maximum(np.matmul(x.ref, w1.ref), 0);
  const second = np.maximum(np.matmul(first.ref, w2.ref), 0);
  const error = np
    .reciprocal(np.exp(np.matmul(second.ref, w3.ref).neg()).add(1))
    .sub(labels)
    .div(200);
  const back2 = error.ref.reshape([200, 1]).mul(w3.ref).mul(second.ref.greater(0));
  const back1 = np.matmul(back2.ref, w2.ref.transpose()).mul(first.ref.greater(0));
  const moved = (weights, from, back) => weights.sub(np.matmul(from.transpose(), back).mul(k.ref));
  const next = [moved(w3, second, error), moved(w2, first, back2), moved(w1, x, back1)];
  k.dispose();
  return next;
});
export const network = (k, { w1, w2, w3, inputs, labels }) =>
  iterate(descend, [w3.ref, w2.ref, w1.ref], [inputs, labels, scalar(k)], 100);

const spread = jit((u, k) => {
  const rolled = (shift, axis) => np.roll(u.ref, shift, axis);
  const around = rolled(1, 0).add(rolled(-1, 0)).add(rolled(1, 1)).add(rolled(-1, 1));
  return [around.sub(u.ref.mul(4)).mul(k).add(u)];
});
export const heat = (k, { plate }) => iterate(spread, [plate.ref], [scalar(k)], 100);

const pull = jit((place, speed, k) => {
  const gaps = place.ref.reshape([1, 60, 2]).sub(place.ref.reshape([60, 1, 2]));
  const squares = np.square(gaps.ref).sum(2).add(0.1);
  const cubes = np.sqrt(squares.ref).mul(squares).reshape([60, 60, 1]);
  const faster = gaps.div(cubes).sum(1).mul(k).add(speed);
  return [faster.ref.mul(0.01).add(place), faster];
});
export const gravity = (k, { stars }) =>
  iterate(pull, [stars.ref, zeros(60, 2)], [scalar(k * 0.01)], 100);

const advance = jit((state, rho) => {
  const flow = (at) => {
    const [x, y, z] = [at.ref.slice(0), at.ref.slice(1), at.slice(2)];
    const dy = x.ref.mul(rho.ref.sub(z.ref)).sub(y.ref);
    return np.stack([y.ref.sub(x.ref).mul(10), dy, x.mul(y).sub(z.mul(8 / 3))]);
  };
  const ahead = (slope, h) => flow(slope.ref.mul(h).add(state.ref));
  const a = flow(state.ref);
  const b = ahead(a, 0.0025);
  const c = ahead(b, 0.0025);
  const d = ahead(c, 0.005);
  rho.dispose();
  return [
    a
      .add(b.mul(2))
      .add(c.mul(2))
      .add(d)
      .mul(0.005 / 6)
      .add(state),
  ];
});
export const lorenz = (k) => iterate(advance, [array([1, 1, 1])], [scalar(140 * k)], 5000, true);

const square = jit((count, x, y, real, imaginary) => {
  const [xx, yy] = [np.square(x.ref), np.square(y.ref)];
  const near = xx.ref.add(yy.ref).less(4);
  const nextY = np.where(near.ref, x.ref.mul(2).mul(y.ref).add(imaginary), y);
  return [count.add(near.ref), np.where(near, xx.sub(yy).add(real), x), nextY];
});
export function mandelbrot(k, { axis }) {
  const plane = [axis.ref.add(k).reshape([1, 200]), axis.ref.add(0.5).reshape([200, 1])];
  return iterate(
    square,
    [0, 0, 0].map(() => zeros(200, 200)),
    plane,
    40,
  );
}

const infect = jit((ill, well, contacts, k) => {
  const infected = well.ref.mul(k).mul(np.matmul(contacts, ill.ref));
  return [ill.ref.add(infected.ref).sub(ill.mul(0.01)), well.sub(infected)];
});
export const epidemic = (k, { contacts }) =>
  iterate(
    infect,
    [zeros(16).add(0.01), zeros(16).add(0.99)],
    [contacts, scalar(k * 0.1)],
    2000,
    true,
  );

const earlier = jit((value, price, strike) => {
  const above = np.concatenate([value.ref.slice([1, 401]), zeros(1)]);
  const raised = price.mul(1.01);
  return [
    np.maximum(value.mul(0.5).add(above.mul(0.5)).mul(0.999), strike.sub(raised.ref)),
    raised,
  ];
});
export function option(k, { prices }) {
  const last = np.maximum(scalar(500 * k).sub(prices.ref), 0);
  return iterate(earlier, [last, prices.ref], [scalar(500 * k)], 400);
}

const recentre = jit((centres, points) => {
  const nearest = np.argmin(np.square(points.ref.reshape([2000, 1, 2]).sub(centres)).sum(2), 1);
  const member = float(np.equal(nearest.reshape([2000, 1]), np.arange(8)));
  return [np.matmul(member.ref.transpose(), points).div(member.sum(0).reshape([8, 1]))];
});
export const clusters = (k, { points }) =>
  iterate(recentre, [points.ref.slice([0, 8]).mul(1 + k)], [points], 20);

const generation = jit((alive) => {
  let count = alive.ref.neg();
  for (const i of [-1, 0, 1]) {
    for (const j of [-1, 0, 1]) count = count.add(np.roll(np.roll(alive.ref, i, 0), j, 1));
  }
  return [float(np.equal(count.ref, 3)).add(alive.mul(np.equal(count, 2)))];
});
export const life = (k, { cells }) => iterate(generation, [float(cells.ref.less(k))], [], 50);

const improve = jit((value, moves, rewards, discount) => [
  np.max(np.matmul(moves, value).mul(discount).add(rewards), 0),
]);
export const planning = (k, { moves, rewards }) =>
  iterate(improve, [zeros(150)], [moves, rewards, scalar(1 - k)], 100);
