// Calls the service with the admin token, which is kept for this tab only.

const tokenKey = "flashsale-admin-token";
const usualTimeout = 15_000;
/** For an audit or a stock file; the service gives up at the same time. */
export const longTimeout = 15 * 60_000;

/** A failure whose message is fit to show. */
export class Problem extends Error {
  /**
   * @param {string} message
   * @param {string} [code] the service's code, if it answered
   * @param {string} [field]
   */
  constructor(message, code, field) {
    super(message);
    this.code = code;
    this.field = field;
  }
}

/** Fires "change" on signing in and out. */
export const session = new EventTarget();

export const signedIn = () => sessionStorage.getItem(tokenKey) !== null;

/** @param {string} token */
export async function signIn(token) {
  if (!/^[ -~]+$/.test(token)) throw new Problem("A token has only ASCII letters, digits and signs.");
  // This route needs none of the servers, so the console opens during an outage too.
  await call("GET", "admin/hot-items", { token });
  sessionStorage.setItem(tokenKey, token);
  session.dispatchEvent(new CustomEvent("change"));
}

/** @param {string} [reason] */
export function signOut(reason) {
  sessionStorage.removeItem(tokenKey);
  session.dispatchEvent(new CustomEvent("change", { detail: reason }));
}

/**
 * @typedef {object} Options
 * @property {Record<string, string | undefined>} [query] Empty values are left out.
 * @property {object} [body] A Blob is sent as it is, and anything else as JSON.
 * @property {string} [key] the Idempotency-Key
 * @property {string} [token]
 * @property {number} [timeout]
 */

/**
 * Resolves only once a change is logged.
 * @param {string} method
 * @param {string} path below /v1/
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, options = {}) {
  const response = await send(method, path, options);
  const reply = await response.json().catch(() => undefined);
  if (response.status === 401 || response.status === 403) {
    if (!options.token && signedIn()) signOut("The service no longer takes that token.");
    throw new Problem("That is not the admin token.", reply?.code);
  }
  if (response.status === 202) throw new Problem("The change is made, but not yet in the log. Try again: it will not be made twice.");
  // The advice after the semicolon is for those who change something.
  if (response.status === 503 && method === "GET" && reply?.detail) throw new Problem(`${reply.detail.split(";")[0]}.`, reply.code);
  if (!response.ok || !reply) throw new Problem(reply?.detail ?? `The service gave no usable answer (status ${response.status}).`, reply?.code, reply?.field);
  return reply;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 */
function send(method, path, { query = {}, body, key, token = sessionStorage.getItem(tokenKey) ?? "", timeout = usualTimeout }) {
  const url = new URL(`../v1/${path}`, location.href);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const headers = new Headers({ Authorization: `Bearer ${token}` });
  if (key) headers.set("Idempotency-Key", key);
  if (body) headers.set("Content-Type", body instanceof Blob ? "text/csv" : "application/json");
  const payload = body instanceof Blob ? body : JSON.stringify(body);
  return fetch(url, { method, headers, body: payload, cache: "no-store", signal: AbortSignal.timeout(timeout) }).catch(() => {
    throw new Problem(method === "GET" ? "The service does not answer." : "The service does not answer, and may have made the change. It is safe to try again.");
  });
}

/**
 * Encodes an id as one segment of a path.
 * @param {string} id
 */
export function segment(id) {
  if (id === "." || id === "..") throw new Problem(`A browser cannot put the id "${id}" in an address. Use the command line.`);
  return encodeURIComponent(id);
}

/** @param {string} id */
export const itemPath = (id) => `admin/items/${segment(id)}`;

/**
 * Turns the refusal with a code into undefined.
 * @template T
 * @param {string} code
 * @param {Promise<T>} answer
 */
export function unless(code, answer) {
  return answer.catch((error) => (error instanceof Problem && error.code === code ? undefined : Promise.reject(error)));
}

/** crypto.randomUUID is missing on plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
