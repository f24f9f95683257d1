import type { Plugin } from 'vite'

const FINDER = /better-sqlite3[\\/]lib[\\/]binding\.js$/

/**
 * Node takes 3 ms to find and load the fourteen scripts of better-sqlite3, so they are bundled. The one that looks for
 * the binary is still loaded from the package, where that lies.
 */
export const bundledSqlite: Plugin = {
  name: 'bundled-sqlite',
  load(id) {
    if (!FINDER.test(id)) return undefined
    return `const load = require('node:module').createRequire(__filename)
module.exports = load(load.resolve('better-sqlite3').replace(/index\\.js$/, 'binding.js'))`
  },
}
