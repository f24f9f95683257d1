import type { Workspace } from '#sdk'
import { FILE_NAME, pathsOf, ripgrep } from '#sdk/node'
import type { Instruction, InstructionReader } from './reader.ts'

const MAX_FOLDERS = 100
const GLOBS = [
  '{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local}.md',
  '**/.{claude,cursor}/rules/**',
  '!node_modules',
  '!vendor',
]

/** The instructions of the workspace's subfolders, for showing. */
export async function listNested(workspace: Workspace, reader: InstructionReader): Promise<Instruction[]> {
  const paths = pathsOf(workspace)
  const folders = new Set<string>()
  const args = ['--files', ...GLOBS.map((glob) => `--glob=${glob}`)]
  for await (const [path] of ripgrep(args, FILE_NAME, workspace)) {
    const folder = paths.dirname(path!.replace(/(?<=^|[\\/])(\.claude|\.cursor)[\\/].*/s, '$1'))
    if (folder !== '.' && folders.add(folder).size >= MAX_FOLDERS) break
  }
  const found: Instruction[] = []
  for (const folder of [...folders].toSorted()) {
    const reason = `It applies once the agent works in ${folder}.`
    for (const each of await reader.inFolder(paths.join(workspace.root, folder)))
      found.push(each.state === 'in-force' ? { ...each, state: 'on-demand', reason } : each)
  }
  return found
}
