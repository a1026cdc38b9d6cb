// A tree of two levels (Hay, Rastogi, Miklau and Suciu, PVLDB 2010).
//
// Half of epsilon goes to the cells, and half to the totals of runs of `width` cells. One record
// changes one count of each level by 1. Making the levels agree sees only noisy counts.

const { createCipheriv, createHash } = require("node:crypto");
const { createInterface } = require("node:readline");

// Math.random takes no seed. A stream cipher, keyed by the seed, gives repeatable random bytes.
function laplaceDraws(seed, count, scale) {
  const key = createHash("sha256").update(String(seed)).digest();
  const cipher = createCipheriv("aes-256-ctr", key, Buffer.alloc(16));
  const bytes = cipher.update(Buffer.alloc(8 * count));
  const uniform = (offset) => bytes.readUInt32LE(offset) + 0.5;
  let drawn = -8;
  return () => scale * Math.log(uniform((drawn += 8)) / uniform(drawn + 4));
}

function estimate({ x, epsilon, parameters: { width } }, seed) {
  const noise = laplaceDraws(seed, x.length + Math.ceil(x.length / width), 2 / epsilon);
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  const released = [];
  for (let start = 0; start < x.length; start += width) {
    const block = x.slice(start, start + width);
    const cells = block.map((count) => count + noise());
    const total = sum(block) + noise();
    // The least-squares fit to both levels.
    const shift = (total - sum(cells)) / (cells.length + 1);
    released.push(...cells.map((count) => count + shift));
  }
  return released;
}

console.log(JSON.stringify({ protocol: 1 }));
createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  for (const seed of request.seeds) {
    console.log(JSON.stringify({ estimate: estimate(request, seed) }));
  }
});
