import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'

const MODULES = join(import.meta.dirname, '../../node_modules')
/** Where `.ci/run` puts Pyright and TypeScript 5. */
const OTHERS = join(MODULES, '.cache/language-servers/node_modules')

export const hasOtherServers = (): boolean => existsSync(join(OTHERS, 'pyright'))

const PACKAGES = {
  'TypeScript 7': [MODULES, 'typescript', '@typescript'],
  'TypeScript 5': [OTHERS, 'typescript'],
  Pyright: [OTHERS, 'pyright', '.bin/pyright-langserver'],
}

/** Into the project, as the sandbox shows nothing else. */
export function installServer(cwd: string, server: keyof typeof PACKAGES): void {
  const [from, ...names] = PACKAGES[server]
  for (const name of names)
    cpSync(join(from!, name), join(cwd, 'node_modules', name), { recursive: true, verbatimSymlinks: true })
}

export const TYPESCRIPT_PROJECT = {
  '.gitignore': 'node_modules',
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "types": [], "lib": ["es5"] } }',
  'src/价格.ts': 'export function total(count: number) {\r\n  return count * 2\r\n}\r\nconst old: string = 1\r\n',
  'src/cart.ts': "import { total } from './价格'\nexport const sum = total(3)\n",
}
