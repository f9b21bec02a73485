/** @type {Map<string, { sum: number, samples: number }>} */
const metrics = new Map();

/** @param {string} name */
function declare(name) {
  metrics.set(name, { sum: 0, samples: 0 });
}
['checks', 'http_req_failed', 'dropped_iterations'].forEach(declare);

/** @param {string} name */
function metric(name) {
  const found = metrics.get(name);
  if (!found) throw new Error(`no metric is named ${name}`);
  return found;
}

/**
 * @param {string} name
 * @param {number} value
 */
export function record(name, value) {
  metric(name).sum += value;
  metric(name).samples++;
}

export function counts() {
  return Object.fromEntries([...metrics].map(([name, { sum }]) => [name, sum]));
}

/**
 * @param {string} name
 * @param {string} threshold such as "count<=10" or "rate==1"
 */
export function meets(name, threshold) {
  const match = /^(count|rate)(<=|<|==)([\d.]+)$/.exec(threshold);
  if (!match) throw new Error(`the stand-in cannot judge ${threshold}`);
  const [, aggregate, operator, limit] = match;
  const { sum, samples } = metric(name);
  const value = aggregate === 'count' ? sum : sum / samples;
  return (operator.includes('<') && value < Number(limit)) || (operator.includes('=') && value === Number(limit));
}

export class Counter {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    declare(name);
  }

  /** @param {number} value */
  add(value) {
    record(this.name, value);
  }
}
