// `npm test`
const { spawnSync } = require('node:child_process')
const { join } = require('node:path')
const { bundledNode } = require('../../src-main/launch/bundled-node.cjs')
const { build, install } = require('../../src-main/launch/prepare.cjs')

install()
build()
const { status } = spawnSync(bundledNode(), [join(__dirname, 'run-suites.ts')], { stdio: 'inherit' })
process.exit(status ?? 1)
