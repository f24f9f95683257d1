// Plugins to install, written as an author would.
import { join } from 'node:path'
import { writeFiles } from './scene.ts'

/** A plugin whose tool `greet` returns the value of an expression. */
export function greeter(expression = "'hello'", head = ''): string {
  return `${head}
export const inject = ['tools']
export function apply(ctx: any, config: any): void {
  ctx.tools.register({
    name: 'greet',
    description: 'Greets',
    parameters: { type: 'object', properties: {} },
    execute: async (_args: unknown, exec: any) => ${expression},
  })
}
`
}

export function packageFiles(code: string, manifest: object = {}): Record<string, string> {
  const usual = { name: 'greeter', version: '1.0.0', main: 'index.ts', bridle: { permissions: {} } }
  return { 'package.json': JSON.stringify({ ...usual, ...manifest }), 'index.ts': code }
}

/** Writes a package beside the scene's home, outside its workspace, and returns its folder. */
export function writePackage(
  { home }: { home: string },
  code: string,
  manifest: object = {},
  name = 'greeter',
): string {
  const folder = join(home, '..', name)
  writeFiles(folder, packageFiles(code, manifest))
  return folder
}
