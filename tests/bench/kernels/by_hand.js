// workloads.py as a programmer would write it: plain loops over typed arrays, fused by hand.
const zeros = (length) => new Float64Array(length);

/** out = a @ b, where `a` has `rows` by `terms` elements at the given strides. */
function multiply(out, a, down, across, b, rows, terms, columns) {
  out.fill(0);
  for (let i = 0; i < rows; i++) {
    for (let t = 0; t < terms; t++) {
      const factor = a[i * down + t * across];
      for (let j = 0; j < columns; j++) out[i * columns + j] += factor * b[t * columns + j];
    }
  }
}

export function network(k, { inputs, labels, ...start }) {
  const [w1, w2, w3] = [start.w1.slice(), start.w2.slice(), start.w3.slice()];
  const [first, second, back1, back2] = [3200, 3200, 3200, 3200].map(zeros);
  const [error, g1, g2, g3] = [200, 32, 256, 16].map(zeros);
  for (let step = 0; step < 100; step++) {
    multiply(first, inputs, 2, 1, w1, 200, 2, 16);
    for (let n = 0; n < 3200; n++) first[n] = Math.max(first[n], 0);
    multiply(second, first, 16, 1, w2, 200, 16, 16);
    for (let i = 0, row = 0; i < 200; i++, row += 16) {
      let score = 0;
      for (let j = 0; j < 16; j++) {
        second[row + j] = Math.max(second[row + j], 0);
        score += second[row + j] * w3[j];
      }
      error[i] = (1 / (1 + Math.exp(-score)) - labels[i]) / 200;
      for (let j = 0; j < 16; j++) back2[row + j] = second[row + j] > 0 ? error[i] * w3[j] : 0;
      for (let j = 0; j < 16; j++) {
        let total = 0;
        for (let t = 0; t < 16; t++) total += back2[row + t] * w2[j * 16 + t];
        back1[row + j] = first[row + j] > 0 ? total : 0;
      }
    }
    multiply(g1, inputs, 1, 2, back1, 2, 200, 16);
    multiply(g2, first, 1, 16, back2, 16, 200, 16);
    multiply(g3, error, 0, 1, second, 1, 200, 16);
    for (let n = 0; n < 32; n++) w1[n] -= k * g1[n];
    for (let n = 0; n < 256; n++) w2[n] -= k * g2[n];
    for (let n = 0; n < 16; n++) w3[n] -= k * g3[n];
  }
  return w3;
}

export function heat(k, { plate }) {
  let [u, next] = [plate.slice(), zeros(plate.length)];
  for (let step = 0; step < 100; step++) {
    for (let row = 0; row < 9216; row += 96) {
      const above = (row + 9120) % 9216;
      const below = (row + 96) % 9216;
      for (let j = 0; j < 96; j++) {
        const around =
          u[above + j] + u[below + j] + u[row + (j ? j - 1 : 95)] + u[row + (j < 95 ? j + 1 : 0)];
        next[row + j] = u[row + j] + k * (around - 4 * u[row + j]);
      }
    }
    [u, next] = [next, u];
  }
  return u;
}

export function gravity(k, { stars }) {
  const [place, speed] = [stars.slice(), zeros(120)];
  for (let step = 0; step < 100; step++) {
    for (let i = 0; i < 120; i += 2) {
      let pullX = 0;
      let pullY = 0;
      for (let j = 0; j < 120; j += 2) {
        const dx = place[j] - place[i];
        const dy = place[j + 1] - place[i + 1];
        const square = dx * dx + dy * dy + 0.1;
        const cube = square * Math.sqrt(square);
        pullX += dx / cube;
        pullY += dy / cube;
      }
      speed[i] += k * 0.01 * pullX;
      speed[i + 1] += k * 0.01 * pullY;
    }
    for (let n = 0; n < 120; n++) place[n] += 0.01 * speed[n];
  }
  return place;
}

export function lorenz(k) {
  const [path, h, rho] = [zeros(15003).fill(1, 0, 3), 0.005, 140 * k];
  const fx = (x, y) => 10 * (y - x);
  const fy = (x, y, z) => x * (rho - z) - y;
  const fz = (x, y, z) => x * y - (8 / 3) * z;
  for (let n = 3, x = 1, y = 1, z = 1; n < 15003; n += 3) {
    const ax = fx(x, y),
      ay = fy(x, y, z),
      az = fz(x, y, z);
    let u = x + (h / 2) * ax,
      v = y + (h / 2) * ay,
      w = z + (h / 2) * az;
    const bx = fx(u, v),
      by = fy(u, v, w),
      bz = fz(u, v, w);
    u = x + (h / 2) * bx;
    v = y + (h / 2) * by;
    w = z + (h / 2) * bz;
    const cx = fx(u, v),
      cy = fy(u, v, w),
      cz = fz(u, v, w);
    u = x + h * cx;
    v = y + h * cy;
    w = z + h * cz;
    path[n] = x += (h / 6) * (ax + 2 * bx + 2 * cx + fx(u, v));
    path[n + 1] = y += (h / 6) * (ay + 2 * by + 2 * cy + fy(u, v, w));
    path[n + 2] = z += (h / 6) * (az + 2 * bz + 2 * cz + fz(u, v, w));
  }
  return path;
}

export function mandelbrot(k, { axis }) {
  const counts = zeros(40000);
  for (let i = 0; i < 200; i++) {
    for (let j = 0; j < 200; j++) {
      const real = axis[j] + k;
      const imaginary = axis[i] + 0.5;
      let count = 0;
      for (let x = 0, y = 0; count < 40 && x * x + y * y < 4; count++) {
        const nextX = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = nextX;
      }
      counts[i * 200 + j] = count;
    }
  }
  return counts;
}

export function epidemic(k, { contacts }) {
  const [well, ill] = [zeros(16).fill(0.99), zeros(2001 * 16).fill(0.01, 0, 16)];
  for (let now = 0; now < 32000; now += 16) {
    for (let i = 0; i < 16; i++) {
      let met = 0;
      for (let j = 0; j < 16; j++) met += contacts[i * 16 + j] * ill[now + j];
      const infected = k * 0.1 * well[i] * met;
      well[i] -= infected;
      ill[now + 16 + i] = ill[now + i] + infected - 0.01 * ill[now + i];
    }
  }
  return ill;
}

export function option(k, { prices }) {
  const [price, value] = [prices.slice(), zeros(402)];
  for (let i = 0; i < 401; i++) value[i] = Math.max(500 * k - price[i], 0);
  for (let step = 0; step < 400; step++) {
    for (let i = 0; i < 401; i++) {
      price[i] *= 1.01;
      value[i] = Math.max(0.999 * (0.5 * value[i] + 0.5 * value[i + 1]), 500 * k - price[i]);
    }
  }
  return value.subarray(0, 401);
}

export function clusters(k, { points }) {
  const centres = points.slice(0, 16).map((x) => x * (1 + k));
  for (let step = 0; step < 20; step++) {
    const [totals, counts] = [zeros(16), zeros(16)];
    for (let n = 0; n < 4000; n += 2) {
      let nearest = 0;
      for (let c = 0, least = Infinity; c < 16; c += 2) {
        const square = (points[n] - centres[c]) ** 2 + (points[n + 1] - centres[c + 1]) ** 2;
        if (square < least) {
          least = square;
          nearest = c;
        }
      }
      totals[nearest] += points[n];
      totals[nearest + 1] += points[n + 1];
      counts[nearest]++;
    }
    for (let c = 0; c < 16; c++) centres[c] = totals[c] / counts[c & ~1];
  }
  return centres;
}

export function life(k, { cells }) {
  let [alive, next] = [new Uint8Array(9216).map((_, n) => cells[n] < k), new Uint8Array(9216)];
  for (let step = 0; step < 50; step++) {
    for (let row = 0; row < 9216; row += 96) {
      const above = (row + 9120) % 9216;
      const below = (row + 96) % 9216;
      for (let j = 0; j < 96; j++) {
        const left = j ? j - 1 : 95;
        const right = j < 95 ? j + 1 : 0;
        let count = alive[row + left] + alive[row + right];
        count += alive[above + left] + alive[above + j] + alive[above + right];
        count += alive[below + left] + alive[below + j] + alive[below + right];
        next[row + j] = +(count === 3) | (alive[row + j] & +(count === 2));
      }
    }
    [alive, next] = [next, alive];
  }
  return alive;
}

export function planning(k, { moves, rewards }) {
  let value = zeros(150);
  for (let step = 0; step < 100; step++) {
    const best = zeros(150).fill(-Infinity);
    for (let row = 0; row < 600; row++) {
      let later = 0;
      for (let j = 0; j < 150; j++) later += moves[row * 150 + j] * value[j];
      best[row % 150] = Math.max(best[row % 150], rewards[row] + (1 - k) * later);
    }
    value = best;
  }
  return value;
}
