/**
 * Maps "k6" and "k6/NAME" to the files of this folder.
 * @type {import('node:module').ResolveHook}
 */
export function resolve(specifier, context, next) {
  const match = /^(?:k6\/(\w+)|k6)$/.exec(specifier);
  return next(match ? new URL(`${match[1] ?? 'k6'}.js`, import.meta.url).href : specifier, context);
}
