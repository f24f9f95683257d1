const { existsSync } = require('node:fs')
const { join } = require('node:path')
const { optionalDependencies } = require('../../package.json')

/** Of the Node builds among the optional dependencies, npm installs this machine's, and runs no script for it. */
exports.bundledNode = function bundledNode() {
  const binary = process.platform === 'win32' ? 'node.exe' : 'node'
  return Object.keys(optionalDependencies)
    .flatMap((name) => require.resolve.paths(name).map((folder) => join(folder, name, 'bin', binary)))
    .find(existsSync)
}
