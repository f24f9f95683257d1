// Which server a project has installed, and how it is started.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Environment, JsonObject, Workspace } from '#sdk'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { findProgram } from '#sdk/node/programs'
import type { Language } from './languages.ts'

export interface Program {
  /** As the user knows it. */
  name: string
  argv: string[]
  protocol: 'lsp' | 'tsserver'
  options?: JsonObject
  /** By section. */
  settings?: JsonObject
}

export interface Project {
  language: Language
  folder: string
  program: Program
}

/** From a folder up to the workspace. */
function foldersFrom(folder: string, root: string): string[] {
  return isWithin(root, folder) ? [folder, ...(folder === root ? [] : foldersFrom(dirname(folder), root))] : []
}

function programOf(language: Language, folders: string[], env: Environment, userHome: string): Program | undefined {
  const own = (...paths: string[]): string[] => folders.flatMap((folder) => paths.map((path) => join(folder, path)))
  const first = (names: string[]): string | undefined => names.map((name) => findProgram(name, env)).find(Boolean)
  const inVenv = (name: string): string[] =>
    own(...['.venv', 'venv'].flatMap((venv) => [`${venv}/bin/${name}`, `${venv}/Scripts/${name}`]))
  const lsp = (name: string, places: string[], args: string[], more?: Partial<Program>): Program | undefined => {
    const path = first(places)
    return path ? { name, argv: [path, ...args], protocol: 'lsp', ...more } : undefined
  }

  switch (language.name) {
    case 'TypeScript': {
      const [node, typescript] = [first(['node']), own('node_modules/typescript').find(existsSync)]
      if (!node || !typescript) return undefined
      const tsserver = join(typescript, 'lib/tsserver.js')
      // Version 7 speaks the protocol itself, and has no tsserver.
      return existsSync(tsserver)
        ? { name: 'TypeScript', argv: [node, tsserver, '--disableAutomaticTypingAcquisition'], protocol: 'tsserver' }
        : { name: 'TypeScript', argv: [node, join(typescript, 'bin/tsc'), '--lsp', '--stdio'], protocol: 'lsp' }
    }
    case 'Python': {
      const names = ['basedpyright-langserver', 'pyright-langserver']
      const places = [...names.flatMap((name) => [...inVenv(name), ...own(`node_modules/.bin/${name}`)]), ...names]
      const pythonPath = first(inVenv('python'))
      return lsp('Pyright', places, ['--stdio'], { settings: { python: pythonPath ? { pythonPath } : {} } })
    }
    case 'Go':
      return lsp('gopls', ['gopls', join(userHome, 'go/bin/gopls')], [], { options: { pullDiagnostics: true } })
  }
}

/** The nearest project around a file. One TypeScript serves all the projects that it is installed for. */
export function projectFolderOf(language: Language, path: string, root: string): string | undefined {
  const nearest = (from: string, names: string[]): string | undefined =>
    foldersFrom(from, root).find((each) => names.some((name) => existsSync(join(each, name))))
  const folder = nearest(dirname(path), language.markers)
  return folder && language.name === 'TypeScript' ? nearest(folder, ['node_modules/typescript']) : folder
}

/** That of a file of this machine, if its server is installed. */
export async function projectOf(language: Language, path: string, workspace: Workspace): Promise<Project | undefined> {
  const { root, userHome, subprocess } = workspace
  const folder = projectFolderOf(language, path, root)
  if (!folder || workspace.origin || /[\\/](node_modules|site-packages)[\\/]/.test(path.slice(root.length)))
    return undefined
  const program = programOf(language, foldersFrom(folder, root), (await subprocess.environment?.()) ?? {}, userHome)
  return program && { language, folder, program }
}
