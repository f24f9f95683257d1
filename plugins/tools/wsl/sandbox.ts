import { type Context, type Sandbox, type SandboxStatus } from '#sdk'
import { isWithin } from '#sdk/node'
import type { Link } from '#sdk/node/remote/index'
import { type Mounts, mountsOf } from './mounts.ts'

/** Each folder's sandbox. A Windows drive ignores case, so a lock on `.git` there would leave `.GIT` open. */
export function sandboxAt(root: string, sandbox: Sandbox, link: Link, known: WeakMap<Link, Mounts>): Sandbox {
  async function status(): Promise<SandboxStatus> {
    const mounts = known.get(link) ?? (await mountsOf(link).catch(() => undefined))
    if (mounts) known.set(link, mounts)
    if (mounts?.isWsl1) {
      const reason = 'WSL 1 has no namespaces for a sandbox. Convert the distribution with `wsl --set-version`.'
      return { available: false, fault: 'platform', reason, detail: 'WSL 1' }
    }
    const drive = mounts?.drives.find((each) => isWithin(each, root))
    if (!drive) return sandbox.status()
    const reason = 'The sandbox cannot protect files on a Windows drive. Keep the project in your Linux home.'
    return { available: false, fault: 'drive', reason, detail: drive }
  }
  return { ...sandbox, status }
}

/** Refuses at once what an approval would not open, and keeps Bridle's own files from being written by their Linux path. */
export function guardWindows(ctx: Context, linkAt: (origin: string) => Link | undefined): void {
  const homeOnDrive = ctx.host.home.replace(/^\w:/, '').replaceAll('\\', '/')
  ctx.tools.guard(async (exec) => {
    const link = linkAt(exec.agent.workspace.origin)
    const named = exec.effects.flatMap((effect) => (effect.kind === 'read' || effect.kind === 'write' ? effect : []))
    const runs = exec.effects.flatMap((effect) => (effect.kind === 'run' ? effect : []))
    const written = named.filter(({ kind }) => kind === 'write')
    if (!link || written.length + runs.length === 0) return undefined
    const { drives = [], closed = [] } = (await mountsOf(link).catch(() => undefined)) ?? {}
    const own = written.find(({ path }) =>
      drives.some((drive) => isWithin((drive + homeOnDrive).toLowerCase(), path.toLowerCase())),
    )
    if (own)
      return `${own.path} is one of Bridle's own files, which the agent can never write. Ask the user to change it.`

    if (runs.length === 0 || !(await ctx.get('permissions')?.confines(exec))) return undefined
    if (exec.effects.some(({ kind }) => kind === 'variable')) return 'The variables of Windows are not passed into WSL.'
    const path = [...named.map((each) => each.path), ...runs.map(({ cwd }) => cwd)].find((each) =>
      closed.some((place) => isWithin(place, each)),
    )
    return (
      path &&
      `${path} leads to Windows, which the sandbox never opens. Run the command with access: {"unconfined":true}`
    )
  })
}
