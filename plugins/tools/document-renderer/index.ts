import { z } from 'zod'
import type { Context, DocumentRenderer } from '#sdk'
import { definition, type View, type ViewArgs } from './definition.ts'
import type { Renderer } from './renderer.ts'

export const name = 'document-renderer'
export const inject = ['host', 'subprocess']
export const Config = z
  .object({
    useLibreOffice: z.boolean().default(true).meta({ title: 'Use LibreOffice where it is installed' }),
    program: z.string().optional().meta({ title: 'Path of LibreOffice’s soffice' }),
    maxSeconds: z.number().positive().default(120).meta({ title: 'Seconds to lay out one document' }),
  })
  .meta({ title: 'Drawing documents' })
export type Config = z.infer<typeof Config>

export function apply(ctx: Context, config: Config): void {
  let loaded: Promise<Renderer> | undefined
  const renderer = (): Promise<Renderer> =>
    (loaded ??= import('./renderer.ts').then(({ Renderer }) => new Renderer(ctx, config)))

  const documentRenderer: DocumentRenderer = {
    toPdf: async (file, signal) => (await renderer()).toPdf(file, signal),
    draw: async (...args) => (await renderer()).draw(...args),
  }
  ctx.provide('documentRenderer', documentRenderer)
  ctx.inject(['tools', 'attachments'], (scope) => {
    scope.tools.register<ViewArgs, View>({
      ...definition,
      execute: async (_, exec) => (await import('./view.ts')).view(scope, await renderer(), exec),
    })
  })
  ctx.inject(['rpc', 'workspaces'], (scope) => {
    const Input = z.object({ cwd: z.string(), path: z.string(), version: z.string().optional() })
    scope.rpc.feed('documents.preview', Input, (place, sink) => {
      import('./preview.ts')
        .then(async ({ preview }) => preview(scope, await renderer(), place, sink))
        .catch((error: unknown) => sink.fail(error))
      return []
    })
  })
  ctx.on('doctor/check', async (report) => {
    const found = await (await import('./libreoffice-places.ts')).findLibreOffice(config, ctx.host.env)
    report({ topic: 'Documents', status: 'ok', detail: found ?? 'Drawn in the browser, without LibreOffice.' })
  })
  ctx.effect(() => async () => (await loaded)?.close())
}
