// pi, the harness that the benchmark and the evaluation compare Bridle with.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, writeFiles } from './scene.ts'

export const PI = { name: '@earendil-works/pi-coding-agent', version: '1.10.0' }
export const PI_FOLDER = join(ROOT, 'node_modules/.cache/bench', `pi-${PI.version}`)

/** pi is no dependency of ours. It is fetched when it is first needed, and its install scripts do not run. */
export function installedPi(): string {
  const entry = join(PI_FOLDER, 'node_modules', PI.name, 'dist/bundle/cli.js')
  if (existsSync(entry)) return entry
  mkdirSync(PI_FOLDER, { recursive: true })
  const args = ['install', '--prefix', '.', '--ignore-scripts', '--silent', `${PI.name}@${PI.version}`]
  execFileSync('npm', args, { cwd: PI_FOLDER, stdio: ['ignore', 2, 2], shell: process.platform === 'win32' })
  return entry
}

/** Writes pi's files into a home, and returns the variables under which pi uses that home and calls nobody but the model. */
export function setUpPi(home: string, providers: object, settings: object = {}): Record<string, string> {
  writeFiles(join(home, '.pi/agent'), {
    'models.json': JSON.stringify({ providers }),
    'settings.json': JSON.stringify(settings),
  })
  return { HOME: home, USERPROFILE: home, PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' }
}
