const { existsSync } = require('node:fs')
const { dirname, join } = require('node:path')

/** The Node that is installed as a dependency, or nothing if its install script has not run. */
exports.bundledNode = function bundledNode() {
  const folder = dirname(require.resolve('node/package.json'))
  const binary = join(folder, 'bin', process.platform === 'win32' ? 'node.exe' : 'node')
  return existsSync(binary) ? binary : undefined
}
