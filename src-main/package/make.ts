// Makes this system's installers from the build, or the targets that the arguments name.
import { build, Platform } from 'electron-builder'
import { configuration } from './config.ts'

const DOWNLOADS = `Packaging downloads Electron, and the tools of each kind of installer, from GitHub.
Where that cannot be reached, set ELECTRON_MIRROR and ELECTRON_BUILDER_BINARIES_MIRROR. See docs/releasing.md.`

try {
  const targets = Platform.current().createTarget(process.argv.length > 2 ? process.argv.slice(2) : undefined)
  const made = await build({ targets, config: configuration(process.env), publish: 'never' })
  console.log(made.join('\n'))
} catch (error) {
  console.error(`\nThe installers could not be made: ${(error as Error).message}\n${DOWNLOADS}`)
  process.exit(1)
}
