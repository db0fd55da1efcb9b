// Reads an exact CCBF filter, as docs/ccbf.md specifies it.
import xxhash from "xxhash-wasm";

const HEADER_SIZE = 12;
const MAGIC = 0x43434246;
const EXACT_VERSION = 0x5701;
const BLOCK_BITS = 512;
const MAX_HASHES = 64;

/** @param {bigint} value */
const truncateTo64Bits = (value) => BigInt.asUintN(64, value);

/**
 * Returns the bit positions of a hash within its block: seven from each output of SplitMix64.
 * @param {bigint} hash
 * @param {number} count
 * @returns {number[]}
 */
function computeBitPositions(hash, count) {
  const positions = [];
  for (let state = hash; positions.length < count; ) {
    state = truncateTo64Bits(state + 0x9e3779b97f4a7c15n);
    let output = truncateTo64Bits((state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    output = truncateTo64Bits((output ^ (output >> 27n)) * 0x94d049bb133111ebn);
    output ^= output >> 31n;
    for (let shift = 0n; shift < 63n; shift += 9n) positions.push(Number((output >> shift) & 511n));
  }
  return positions.slice(0, count);
}

/**
 * Rejects unless the bytes are an exact filter, such as bloom_agg makes.
 * @param {ArrayBuffer} bytes
 * @returns {Promise<{ has(item: string): boolean }>}
 */
export async function readFilter(bytes) {
  const file = new DataView(bytes);
  if (file.byteLength < HEADER_SIZE || file.getUint32(0) !== MAGIC) throw new Error("not a CCBF file");
  const version = file.getUint16(4);
  const hashCount = file.getUint16(6);
  const bitCount = file.getUint32(8);
  if (version !== EXACT_VERSION) throw new Error(`CCBF version 0x${version.toString(16)} is not an exact filter`);
  if (hashCount < 1 || hashCount > MAX_HASHES) throw new Error(`CCBF hash count is ${hashCount}`);
  if (bitCount === 0 || bitCount % BLOCK_BITS !== 0) throw new Error(`CCBF bit count is ${bitCount}`);
  if (file.byteLength !== HEADER_SIZE + bitCount / 8) throw new Error("CCBF file has the wrong length");

  const { h64Raw } = await xxhash();
  const encoder = new TextEncoder();
  const blockCount = BigInt(bitCount / BLOCK_BITS);
  return {
    has(item) {
      const hash = h64Raw(encoder.encode(item));
      const blockOffset = HEADER_SIZE + Number(((hash >> 32n) * blockCount) >> 32n) * (BLOCK_BITS / 8);
      return computeBitPositions(hash, hashCount).every((bit) => (file.getUint8(blockOffset + (bit >> 3)) >> (bit & 7)) & 1);
    },
  };
}
