import { statSync } from 'node:fs'
import type { Disposer, Workspace } from '#sdk'
import { isWithin } from '#sdk/node'
import { orUndefined } from '#sdk/shared'

function identityOf({ origin, root }: Workspace): bigint | undefined {
  return origin ? undefined : orUndefined(() => statSync(root, { bigint: true }).ino)
}

/** A command outside the sandbox can make its folder again by name after that has moved. The copy is not the folder. */
export class GoneFolders {
  private readonly commands = new Set<{ workspace: Workspace; identity?: bigint }>()
  private readonly remade = new Set<string>()

  /** For as long as a command runs in the workspace. */
  watch(workspace: Workspace): Disposer {
    const command = { workspace, identity: identityOf(workspace) }
    this.commands.add(command)
    return () => {
      this.notice()
      this.commands.delete(command)
    }
  }

  isRemade({ address }: Workspace): boolean {
    this.notice()
    return [...this.remade].some((folder) => isWithin(folder, address))
  }

  /** A folder that cannot be reached is not gone, and whatever uses it says why. */
  async has(workspace: Workspace): Promise<boolean> {
    const { fs, root } = workspace
    if (this.isRemade(workspace)) return true
    try {
      return (await fs.stat(await fs.resolve(root, { cwd: root })))?.type !== 'directory'
    } catch {
      return false
    }
  }

  /** The user has said where it is. */
  forget(address: string): void {
    for (const folder of this.remade) if (isWithin(folder, address)) this.remade.delete(folder)
    for (const command of this.commands) if (isWithin(command.workspace.address, address)) this.commands.delete(command)
  }

  private notice(): void {
    for (const { workspace, identity } of this.commands)
      if (identity !== undefined && (identityOf(workspace) ?? identity) !== identity) this.remade.add(workspace.address)
  }
}
