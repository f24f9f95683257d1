// Makes the unpacked Linux app, with the product's own configuration, in a folder outside the checkout.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createPackage, extractAll } from '@electron/asar'
import { build, Platform } from 'electron-builder'
import { configuration } from '../../src-main/package/config.ts'

const dist = process.env.ELECTRON_OVERRIDE_DIST_PATH
const shims = join(dist ?? '', 'resources/app')

/** An older Electron that runs Bridle only through the shims in its own `resources/app`. */
export const isStandIn = Boolean(dist) && existsSync(join(shims, 'node-compat.js'))

export async function packageInto(output: string): Promise<void> {
  const config = configuration({})
  // Its wire ends before this fuse.
  if (isStandIn) delete config.electronFuses!.grantFileProtocolExtraPrivileges
  await build({
    targets: Platform.LINUX.createTarget('dir'),
    config: { ...config, electronDist: dist, directories: { ...config.directories, output } },
  })
}

function prepend(file: string, code: string): void {
  writeFileSync(file, `${code}\n${readFileSync(file, 'utf8')}`)
}

/** The fused binary loads only the archive and ignores NODE_OPTIONS, so the shims go at the head of the two entries. */
export async function addShims(resources: string): Promise<void> {
  const archive = join(resources, 'app.asar')
  const opened = join(resources, 'opened')
  const load = (shim: string): string => `require(${JSON.stringify(join(resources, 'app', shim))});`
  extractAll(archive, opened)
  cpSync(join(opened, 'out/archived/app.cjs'), join(opened, 'out/archived/own.cjs'))
  writeFileSync(
    join(opened, 'out/archived/app.cjs'),
    `process.argv.splice(1, 0, __dirname + '/own.cjs');${load('main.js')}`,
  )
  prepend(join(resources, 'bin/command.cjs'), load('node-compat.js'))
  await createPackage(opened, archive)
  rmSync(opened, { recursive: true })
}
