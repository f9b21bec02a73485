import { record } from './metrics.js';

/** @type {string[]} */
export const failedChecks = [];

/**
 * @template T
 * @param {T} value
 * @param {Record<string, (value: T) => boolean>} checks
 */
export function check(value, checks) {
  const failedBefore = failedChecks.length;
  for (const [name, holds] of Object.entries(checks)) {
    const passed = holds(value);
    record('checks', Number(passed));
    if (!passed) failedChecks.push(name);
  }
  return failedChecks.length === failedBefore;
}

/** @param {string} message */
export function fail(message) {
  throw new Error(message);
}
