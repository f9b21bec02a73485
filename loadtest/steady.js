// Buyers arrive at a fixed rate however slowly the service answers, so its queueing shows as latency.
import { buy, checkStock, preload, setting, thresholds } from './sale.js';

const rate = setting('RATE', 1000);
const seconds = setting('DURATION_SECONDS', 60);
// Half of the buyers win, so that one run times both sales and refusals.
const stock = setting('STOCK', Math.ceil((rate * seconds) / 2));

/** @type {import('k6/options').Options} */
export const options = {
  scenarios: {
    steady: {
      executor: 'constant-arrival-rate',
      rate,
      timeUnit: '1s',
      duration: `${seconds}s`,
      preAllocatedVUs: setting('CONNECTIONS', 500),
    },
  },
  // k6 drops a buyer for whom no connection is free, and the rate is then not the one asked for.
  thresholds: { ...thresholds(stock), dropped_iterations: ['count==0'] },
};

export function setup() {
  return preload('steady', stock);
}

export default buy;
export const teardown = checkStock;
