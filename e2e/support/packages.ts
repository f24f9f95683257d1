// Plugins to install, written as an author would.
import { join } from 'node:path'
import { buildSync } from 'esbuild'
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

/** A plugin of this folder, with all that it imports. */
export function bundled(file: string): string {
  const entryPoints = [join(import.meta.dirname, file)]
  return buildSync({
    entryPoints,
    bundle: true,
    write: false,
    platform: 'node',
    format: 'esm',
    loader: { '.wasm': 'empty' },
    logLevel: 'error',
  }).outputFiles[0]!.text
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
