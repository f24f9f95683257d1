import { z } from 'zod'
import type { Context, Documents, ToolDefinition } from '#sdk'
import { WRITE_SCHEMA, type WriteArgs } from './arguments.ts'
import { EDIT_SCHEMA, type EditArgs } from './edit-arguments.ts'
import { formatOf } from './formats.ts'
import type { Saved } from './saving.ts'
import { picturesOf, respellPictures } from './write-sources.ts'

export const name = 'documents'
export const inject = ['tools', 'agentEvents']

const PREVIEW_CHARS = 100_000

export function apply(ctx: Context): void {
  const documents: Documents = {
    formatOf,
    read: async (...args) => (await import('./reading.ts')).readDocument(ctx.get('documentRenderer'), ...args),
    readPdf: async (...args) => (await import('./reading.ts')).readPdf(ctx.get('documentRenderer'), ...args),
  }
  ctx.provide('documents', documents)

  const saving = (): Promise<typeof import('./saving.ts')> => import('./saving.ts')
  const changing: Omit<ToolDefinition<WriteArgs & EditArgs, Saved>, 'name' | 'description' | 'parameters'> = {
    pathArguments: ['file_path'],
    // Both read, as the change is shown against the text that was there.
    effects: ({ file_path }) => [
      { kind: 'read', path: file_path },
      { kind: 'write', path: file_path },
    ],
    preview: async (_, exec) => (await saving()).preview(ctx, exec),
    evidence: async (_, exec) => (await saving()).evidence(ctx, exec),
    reconcile: async (_, { agent, evidence }) => (await saving()).reconcile(agent.workspace, evidence),
    execute: async (_, exec) => (await saving()).save(ctx, exec),
    output: { render: (_, { summary }) => [{ type: 'text', text: summary }], meta: (_, { patch }) => ({ patch }) },
  }
  ctx.tools.register({
    ...WRITE_SCHEMA,
    ...changing,
    argumentAliases: { path: 'file_path', content: 'markdown' },
    pathArguments: ['file_path', 'template', 'sheets.pictures.path'],
    pathsWithin: { markdown: respellPictures },
    effects: (args, agent) => [
      ...changing.effects!(args, agent),
      ...[...(args.template ? [args.template] : []), ...picturesOf(args)].map((path) => ({
        kind: 'read' as const,
        path,
      })),
    ],
  })
  ctx.tools.register({ ...EDIT_SCHEMA, ...changing, argumentAliases: { path: 'file_path' } })

  ctx.inject(['rpc', 'workspaces'], ({ rpc, workspaces }) => {
    const Input = z.object({ cwd: z.string(), path: z.string(), part: z.string().optional() })
    rpc.method('documents.read', Input, async ({ cwd, path, part }) => {
      const workspace = workspaces.of(cwd)
      return documents.read(workspace, await workspace.fs.resolve(path, { cwd: workspace.root }), {
        part,
        maxChars: PREVIEW_CHARS,
      })
    })
  })
}
