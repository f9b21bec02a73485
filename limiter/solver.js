// Solves a flashsale proof-of-work challenge in a browser (on HTTPS or localhost) or in Node.

/** Digests are asynchronous, so several run at once. */
const BATCH = 256;

/**
 * Finds the proof for the answer of `GET /v1/items/{item}/challenge`.
 * It takes 2^bits hashes on average.
 *
 * @param {{challenge: string, bits: number}} puzzle
 * @param {{signal?: AbortSignal}} [options] `signal` stops the search.
 * @returns {Promise<string>} the value of the purchase's `Challenge-Proof` header
 */
export async function solve({ challenge, bits }, { signal } = {}) {
  if (typeof challenge !== "string" || !Number.isInteger(bits) || bits < 0 || bits > 32) {
    throw new TypeError("solve needs the challenge route's answer: {challenge, bits}");
  }
  const encoder = new TextEncoder();
  for (let first = 0; ; first += BATCH) {
    signal?.throwIfAborted();
    const proofs = Array.from({ length: BATCH }, (_, i) => `${challenge}.${first + i}`);
    const digests = await Promise.all(proofs.map((proof) => crypto.subtle.digest("SHA-256", encoder.encode(proof))));
    const found = digests.findIndex((digest) => Math.clz32(new DataView(digest).getUint32(0)) >= bits);
    if (found >= 0) {
      return proofs[found];
    }
    // Some browsers settle digests without returning to the event loop, which would freeze the page.
    if (first % (BATCH * 16) === 0) {
      await new Promise((resume) => setTimeout(resume));
    }
  }
}
