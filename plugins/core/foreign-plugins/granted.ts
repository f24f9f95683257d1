// What the folders and hosts of a grant stand for.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { coversHost, isWithin, realLocationOf } from '#sdk/node'
import type { Access } from './access.ts'

/** Stands for the folder of each session that the plugin takes part in. A path may follow it. */
export const WORKSPACE_FOLDER = '$workspace'

/** Real paths. `$workspace` stands for each of `workspaces`. */
export function grantedFolders({ grants, ctx }: Access, kind: 'read' | 'write', workspaces: string[]): string[] {
  const folders = [...(grants['fs.write'] ?? []), ...((kind === 'read' && grants['fs.read']) || [])]
  return folders.flatMap((folder) => {
    if (!folder.startsWith(WORKSPACE_FOLDER))
      return realLocationOf(folder.replace(/^~/, () => ctx.host.env.HOME ?? homedir()))
    // A repository can make any of its folders a link.
    return workspaces.flatMap((root) =>
      [realLocationOf(join(root, folder.slice(WORKSPACE_FOLDER.length)))].filter((path) => isWithin(root, path)),
    )
  })
}

/** A wildcard covers names on the internet. This machine, an address or a bare name has to be spelled out. */
export function allowsHost({ grants, ctx }: Access, hostname: string, port: number): boolean {
  return Boolean(grants.net?.some((granted) => coversHost(granted, hostname, port))) && !ctx.policy.deniesHost(hostname)
}
