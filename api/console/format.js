// Numbers and times, in the browser's own locale and zone.

const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const dayAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const timeOnly = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

export const zone = timeOnly.resolvedOptions().timeZone;

/** @param {number} value */
export const count = (value) => whole.format(value);

/**
 * @param {number} value
 * @param {string} noun in the singular
 */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {string | null | undefined} time */
export const moment = (time) => (time ? dayAndTime.format(new Date(time)) : "");

/** @param {string} time */
export const clock = (time) => timeOnly.format(new Date(time));

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 120 ? `${count(seconds)} s` : `${count(seconds / 60)} min`;
}

/**
 * Turns sold_out into "Sold out".
 * @param {string} code
 */
export const words = (code) => capital(code.replace(/[_.]/g, " "));

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Turns the value of a datetime-local field into the API's form.
 * @param {string | undefined} local
 */
export const instant = (local) => (local ? new Date(local).toISOString() : undefined);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
