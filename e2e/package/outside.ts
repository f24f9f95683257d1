// Running Bridle as someone would who never had the checkout.
import { spawnSync } from 'node:child_process'
import { delimiter } from 'node:path'
import { ROOT, type Scene } from '../support/scene.ts'

/** Without the checkout's tools on the PATH, its Node 24 among them, and without what npm tells its scripts. */
export function foreignEnv(env: Scene['env']): Record<string, string> {
  const kept = Object.entries(env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|userconfig)$)|INIT_CWD$|NODE$|NODE_PATH$|ELECTRON_)/.test(name),
  )
  const PATH = env.PATH!.split(delimiter).filter((folder) => !folder.includes('node_modules'))
  return { ...(Object.fromEntries(kept) as Record<string, string>), PATH: PATH.join(delimiter) }
}

/** Runs a program to its end and returns what it printed. A failure throws, with its output. */
export function must([program = '', ...args]: string[], cwd = ROOT): string {
  const env = { ...foreignEnv(process.env), npm_config_prefer_offline: 'true', npm_config_audit: 'false' }
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' })
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stdout}\n${stderr}`)
  return stdout.trim()
}
