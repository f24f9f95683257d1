import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { vi } from 'vitest'
import type { Agent, Checkpoints, JsonObject, RevertOutcome, RevertRequest, TurnChanges, TurnEndReason } from '#sdk'
import { startKernel, type TestKernel } from './kernel.ts'
import { GIT_STATE } from './repository.ts'
import { writeFiles } from './scene.ts'

type Call = { name: string; args: JsonObject }

interface Undoing {
  k: TestKernel
  agent: Agent
  checkpoints: Checkpoints
  sh(this: void, command: string): string
  /** A function among the calls runs between them. */
  turn(this: void, ...calls: (Call | (() => Call))[]): Promise<TurnEndReason>
  text(this: void, path: string): string
  state(this: void): { files: string[]; git: string }
  last(this: void): TurnChanges | undefined
  /** As a user who confirms what the window proposes. */
  undo(this: void, request?: Partial<RevertRequest>): Promise<RevertOutcome>
  redo(this: void, request?: Partial<RevertRequest>): Promise<RevertOutcome>
  /** A turn of one command, with `act` done while it waits at its `PAUSE`. */
  during(this: void, command: string, act: () => unknown): Promise<void>
  /** As the editor does it. Needs the profile `app`. */
  save(this: void, path: string, text: string): Promise<void>
}

export const bash = (command: string): Call => ({ name: 'bash', args: { command } })
export const sha = (text: string | Buffer): string => createHash('sha256').update(text).digest('hex')
export const paths = (files: { path: string }[]): string[] => files.map(({ path }) => path)
export const configured = (config: JsonObject): JsonObject[] => [{ id: 'checkpoints', config }]

export function picture(folder: string, leftOut: string[] = []): string[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name)
    const stats = lstatSync(path)
    if (leftOut.includes(name)) return []
    if (stats.isDirectory()) return [`${path}/ ${stats.mode}`, ...picture(path, leftOut)]
    return `${path} ${stats.isSymbolicLink() ? readlinkSync(path) : `${stats.mode} ${sha(readFileSync(path))}`}`
  })
}

export async function startUndoing(options: Parameters<typeof startKernel>[0] = {}): Promise<Undoing> {
  const k = await startKernel({ settings: { mode: 'full' }, ...options })
  const agent = await k.agent()
  const { checkpoints } = k.ctx
  const sh: Undoing['sh'] = (command) =>
    execFileSync('bash', ['-c', command], { cwd: k.cwd, env: { ...k.env, PATH: process.env.PATH }, encoding: 'utf8' })

  function turn(...calls: Parameters<Undoing['turn']>): Promise<TurnEndReason> {
    const replies = calls.map((call) => () => ({ calls: [typeof call === 'function' ? call() : call] }))
    k.model.script(...replies, 'Done')
    return k.turn(agent, 'Go')
  }
  return {
    k,
    agent,
    checkpoints,
    sh,
    turn,
    text: (path) => readFileSync(join(k.cwd, path), 'utf8'),
    state: () => ({ files: picture(k.cwd, ['.git']), git: sh(GIT_STATE) }),
    last: () => checkpoints.changes(agent.session).at(-1),
    async undo(request) {
      const shown = await checkpoints.conflicts(agent, { direction: 'undo', ...request })
      const overwrite = [...shown.filter(({ cause }) => cause === 'unsure'), ...(request?.overwrite ?? [])]
      return checkpoints.revert(agent, { direction: 'undo', ...request, overwrite })
    },
    redo: (request) => checkpoints.revert(agent, { direction: 'redo', ...request }),
    async during(command, act) {
      const running = turn(bash(command))
      await vi.waitUntil(() => existsSync(join(k.cwd, 'node_modules/started')), { timeout: 20_000, interval: 10 })
      await act()
      writeFiles(k.cwd, { 'node_modules/go': '' })
      await running
    },
    async save(path, text) {
      const client = k.client()
      const { version } = await client.call('files.read', { cwd: agent.workspace.address, path })
      await client.call('files.save', { cwd: agent.workspace.address, path, text, version })
    },
  }
}
