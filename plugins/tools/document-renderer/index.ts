import { z } from 'zod'
import type { Context, DocumentRenderer } from '#sdk'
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
    toPdf: async (...args) => (await renderer()).toPdf(...args),
    draw: async (...args) => (await renderer()).draw(...args),
  }
  ctx.provide('documentRenderer', documentRenderer)
  ctx.effect(() => async () => (await loaded)?.close())
}
