// npm's `prepare`. It builds for `npm pack` and for an install from a git URL, but not after a clone's own `npm ci`.
// From a git URL it runs twice: in a second npm that sets up a temporary clone, and then in the user's, before it packs.
const { mkdirSync, realpathSync, unlinkSync } = require('node:fs')
const { join } = require('node:path')
const { build, install, markInstalled } = require('./prepare.cjs')

const { env } = process
const isHere = (path) => realpathSync(path) === realpathSync('.')

/**
 * The second npm inherits `--global`, so it puts a link to the temporary clone where the first is about to unpack.
 * It would also delete the dependencies there, had `bundleDependencies` not made the first npm unpack Bridle before them.
 */
function undoGlobalLink() {
  const folder = join(env.npm_config_global_prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/bridle')
  if (!isHere(folder)) return
  unlinkSync(folder)
  mkdirSync(folder)
}

if (env._PACOTE_NO_PREPARE_) {
  if (env.npm_config_global === 'true') undoGlobalLink()
  else markInstalled()
} else if (['pack', 'publish'].includes(env.npm_command) || !isHere(env.npm_config_local_prefix ?? '.')) {
  install()
  build()
}
