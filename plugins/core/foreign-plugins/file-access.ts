// What a guest may do to a file, whichever way it asks, and how a change comes to be undoable.
import { type Agent, BridleError, type Effect, isSecretFile, splitAddress, type ToolExecution } from '#sdk'
import { isWithin } from '#sdk/node'
import { type Access, notGranted } from './access.ts'
import { grantedFolders } from './granted.ts'
import type { Claim } from './invocations.ts'

const MAX_FILE_BYTES = 8 * 1024 * 1024

export function denied(message: string): BridleError {
  return new BridleError('NOT_GRANTED', message)
}

export function checkSize(bytes: number, path: string): void {
  if (bytes > MAX_FILE_BYTES)
    throw new BridleError(
      'TOO_LARGE',
      `${path} is over the ${MAX_FILE_BYTES / 2 ** 20} MiB that a plugin may read or write.`,
    )
}

/** `look` is for names, sizes and times. */
export type FileUse = 'look' | 'read' | 'write'

/** For one request. Every path is a real one. */
export class FileAccess {
  constructor(
    private readonly access: Access,
    private readonly claim: Claim,
  ) {}

  /** The folders that `$workspace` stands for. */
  workspaces(): string[] {
    const { access, claim } = this
    if (claim) return [access.session(claim.sessionId).header.cwd].filter((cwd) => !splitAddress(cwd).origin)
    return access.invocations.runsTool ? access.invocations.folders() : access.workspaces()
  }

  async permit(use: FileUse, path: string, asked: string): Promise<void> {
    const { access } = this
    const { policy, workspaces, host, permissions } = access.ctx
    const { home } = access.plugin.setup
    const kind = use === 'write' ? use : 'read'
    // Where the process writes by itself, it could swap a folder for a link between this check and the kernel's act.
    const direct =
      access.plugin.place === 'node' &&
      [home, ...grantedFolders(access, 'write', [])].some((folder) => isWithin(folder, path))
    if (direct) throw denied(`${asked} is open to this plugin's own process. Use node:fs there.`)
    if (isWithin(home, path)) return

    const folder = grantedFolders(access, kind, this.workspaces()).find((each) => isWithin(each, path))
    if (!folder) throw notGranted(`${kind === 'read' ? 'Reading' : 'Writing'} ${asked}`, `fs.${kind}`)
    if (isWithin(host.home, path)) throw denied(`${asked} is one of Bridle's own files.`)
    if (kind === 'write' && /[\\/]\.(git|bridle)([\\/]|$)/i.test(path))
      throw denied(`No plugin may write ${asked}, which can make Git or Bridle run commands.`)
    const root = this.workspaces().find((each) => isWithin(each, path))
    // Writing gives back the old text, so it needs leave to read too.
    const effects = (kind === 'read' ? (['read'] as const) : (['read', 'write'] as const)).map((each): Effect => ({
      kind: each,
      path,
      inside: true,
      requested: asked,
    }))
    const name = `plugin ${access.id}`
    const reason = await policy.check({ name, effects, agent: { workspace: workspaces.of(root ?? folder) } })
    if (reason) throw denied(reason)

    const agent = root && use !== 'look' && (await this.agentAt(path))
    if (!agent) return
    if (use === 'read' && ![path, asked].some(isSecretFile)) return this.learnSecrets(agent, path)
    // The grant covers ordinary files. For one that a built-in tool asks about even in `auto`, it takes a rule.
    const verdict = await permissions.judge({ agent, name, effects } as unknown as ToolExecution)
    if (verdict.kind === 'deny' || (verdict.kind === 'ask' && verdict.cause !== 'edit'))
      throw denied(`A plugin may not use ${asked}. ${verdict.reason}`)
    if (kind === 'write' && permissions.rightsOf(agent).readOnly.some((kept) => isWithin(kept, path)))
      throw denied(`${asked} is read-only in this session.`)
    await this.learnSecrets(agent, path)
  }

  /** The call of a tool is recorded as a whole. A change at any other time is recorded here. */
  async change<Value>(path: string, work: () => Promise<Value>, movedTo?: string): Promise<Value> {
    const { ctx, id, plugin } = this.access
    const checkpoints = ctx.get('checkpoints')
    const agent = !isWithin(plugin.setup.home, path) && !this.execAt(path) && (await this.agentAt(path))
    if (!agent || !checkpoints) return work()
    const ifCovered = (isCovered: boolean): Promise<Value> =>
      isCovered
        ? work()
        : Promise.reject(denied(`Undo could not take back a change to ${path}, so the plugin may not make it.`))
    return checkpoints.cover(agent, `plugin ${id}`, ifCovered, [path, movedTo ?? []].flat())
  }

  /** What a tool reads in the place of a built-in one counts as seen, so that the other tools can change it. */
  async observe(path: string): Promise<void> {
    const { ctx, grants } = this.access
    const exec = this.execAt(path)
    if (!exec || !grants['tools.replace']?.includes(exec.name)) return
    const target = await ctx.fs.resolve(path, { cwd: exec.agent.workspace.root })
    const stat = await ctx.fs.stat(target)
    if (stat) ctx.emit('fs/observed', target, { kind: 'present', version: stat.version }, exec)
  }

  /** So that they are masked in what it says. For the call of a tool, the pipeline has done so. */
  private async learnSecrets(agent: Agent, path: string): Promise<void> {
    if (!this.execAt(path)) await this.access.ctx.get('secrets')?.learnFile(agent, path)
  }

  private execAt(path: string): ToolExecution | undefined {
    return this.access.invocations.find(this.claim, (cwd) => isWithin(cwd, path))?.exec
  }

  private async agentAt(path: string): Promise<Agent | undefined> {
    const { invocations, ctx } = this.access
    const id = invocations.sessionOf(this.claim, (cwd) => isWithin(cwd, path))
    return id && ctx.sessionPersistence.get(id) ? ctx.agents.resume(id) : undefined
  }
}
