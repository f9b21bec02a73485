// k6 has a console, which its type definitions leave out.
declare const console: { log(...values: unknown[]): void };
