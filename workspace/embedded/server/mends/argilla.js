// The ways into Argilla's UI, which is a Nuxt 2 app. All of this depends on its exact release.

const patches = [];

/** The root component, with the UI's `$axios` and `$auth`. */
export let app;

/** Call back once the root component exists, and before any page does. */
export function whenStarting(callback) {
  Object.defineProperty(window, "$nuxt", {
    get: () => app,
    set(root) {
      if (app) return;
      app = root;
      root.$options._base.mixin({ beforeCreate: applyPatches });
      callback();
    },
  });
}

/**
 * Change every component whose options pass `test`. A replacement for one of its `methods` or `computed` values gets
 * the original as its first argument. Anything else in `changes` is a life-cycle hook, which runs after its own.
 */
export function patch(test, changes) {
  patches.push({ test, changes });
}

export const named = (name) => (options) => options.name === name;
export const withMethod = (name) => (options) => Boolean(options.methods?.[name]);

function applyPatches() {
  const options = this.$options;
  for (const { test, changes } of patches) {
    if (!test(options)) continue;
    const { methods, computed, ...hooks } = changes;
    if (methods) options.methods = replace({ ...options.methods }, methods);
    if (computed) options.computed = replace({ ...options.computed }, computed);
    for (const [name, hook] of Object.entries(hooks)) options[name] = [...(options[name] ?? []), hook];
  }
}

/** Replace functions of `owner`, passing each replacement the original. Fails if one is no longer there. */
export function replace(owner, replacements) {
  for (const [name, replacement] of Object.entries(replacements)) {
    const original = owner[name];
    if (!original) throw new Error(`Argilla's UI has no ${name} to mend`);
    owner[name] = function (...parameters) {
      return replacement.call(this, original.bind(this), ...parameters);
    };
  }
  return owner;
}

let requireBundled;

/** A library from Argilla's own bundle, by its webpack id. */
export function bundled(id) {
  if (!requireBundled) {
    const entry = (_module, _exports, require) => {
      requireBundled = require;
    };
    window.webpackJsonp.push([[], { mends: entry }, [["mends"]]]);
  }
  return requireBundled(id);
}

const [INJECTOR, GET_PROGRESS, GET_METRICS] = [8, 163, 168];

/** Have the UI fetch the figures at the bottom right again. */
export function refreshProgress(datasetId) {
  for (const useCase of [GET_PROGRESS, GET_METRICS])
    bundled(INJECTOR).useResolve(bundled(useCase).a).execute(datasetId);
}
