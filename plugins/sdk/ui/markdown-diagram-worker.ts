// Mermaid runs here, where a diagram's text has no page to reach and holds up nothing.
import type { Mermaid, MermaidConfig } from 'mermaid'

export interface DiagramRequest {
  /** The address of Mermaid's module. */
  library: string
  source: string
  config: MermaidConfig
}

export type DrawnDiagram = { svg: string; width: number; height: number } | { failure: string }

async function draw({ library, source, config }: DiagramRequest): Promise<DrawnDiagram> {
  const scope = globalThis as { mermaid?: Mermaid }
  if (!scope.mermaid) ((await import(/* @vite-ignore */ library)) as { install(): void }).install()
  // An image inherits no variables, so the colours are written out.
  const options = { config: { ...config, output: { cssVariables: false } } }
  const { svg, width, height } = await scope.mermaid!.render('diagram', source, options)
  return { svg, width, height }
}

addEventListener('message', ({ data }: MessageEvent<DiagramRequest>) => {
  draw(data).then(
    (drawn) => postMessage(drawn),
    (error: Error) => postMessage({ failure: error.message }),
  )
})
