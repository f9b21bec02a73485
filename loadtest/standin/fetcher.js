// The worker behind http.js.
import { workerData } from 'node:worker_threads';

/** @type {{ answered: Int32Array, port: import('node:worker_threads').MessagePort }} */
const { answered, port } = workerData;

port.on('message', async ({ url, init }) => {
  try {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(60_000) });
    port.postMessage({ status: response.status, body: await response.text(), error: '' });
  } catch (error) {
    port.postMessage({ status: 0, body: '', error: String(error) });
  }
  Atomics.add(answered, 0, 1);
  Atomics.notify(answered, 0);
});
