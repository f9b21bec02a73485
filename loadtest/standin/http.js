// k6's requests block. Here a worker fetches while the script's thread sleeps.
import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads';
import { record } from './metrics.js';

/** @typedef {{ headers?: Record<string, string>, responseCallback?: (status: number) => boolean }} Params */

const answered = new Int32Array(new SharedArrayBuffer(4));
const { port1: port, port2: workerPort } = new MessageChannel();
new Worker(new URL('fetcher.js', import.meta.url), {
  workerData: { answered, port: workerPort },
  transferList: [workerPort],
}).unref();

let requests = 0;

/**
 * @param {string} method
 * @param {string} url
 * @param {string | undefined} body
 * @param {Params} params
 */
function request(method, url, body, { headers, responseCallback = (status) => status >= 200 && status < 400 }) {
  port.postMessage({ url, init: { method, headers, body } });
  requests++;
  while (Atomics.load(answered, 0) < requests) {
    if (Atomics.wait(answered, 0, requests - 1, 120_000) === 'timed-out') throw new Error('the fetching worker is stuck');
  }
  /** @type {{ status: number, body: string, error: string }} */
  const response = receiveMessageOnPort(port)?.message;
  record('http_req_failed', Number(!responseCallback(response.status)));
  return { ...response, json: () => JSON.parse(response.body) };
}

export default {
  /** @type {(url: string, params: Params) => unknown} */
  get: (url, params) => request('GET', url, undefined, params),
  /** @type {(url: string, body: string, params: Params) => unknown} */
  post: (url, body, params) => request('POST', url, body, params),
  /** @type {(url: string, body: string, params: Params) => unknown} */
  put: (url, body, params) => request('PUT', url, body, params),
  /** @type {(...statuses: number[]) => (status: number) => boolean} */
  expectedStatuses: (...statuses) => (status) => statuses.includes(status),
};
