// Loaded with the first diagram.
import type { MermaidConfig } from 'mermaid'
import library from 'virtual:mermaid-url'
import { t } from './kit-messages.ts'
import type { DiagramRequest, DrawnDiagram } from './markdown-diagram-worker.ts'

const PATIENCE_MS = 30_000

let worker: Worker | undefined
let latest: Promise<unknown> = Promise.resolve()

function themed(dark: boolean): MermaidConfig {
  const style = getComputedStyle(document.documentElement)
  const token = (name: string): string => style.getPropertyValue(`--${name}`).trim()
  return {
    theme: dark ? 'dark' : 'default',
    fontFamily: token('font-ui'),
    themeVariables: {
      strokeWidth: 1,
      borderColorArray: [token('accent-fg')],
      bkgColorArray: [token('accent-bg')],
      background: token('bg'),
      mainBkg: token('accent-bg'),
      nodeBorder: token('accent-fg'),
      actorBkg: token('accent-bg'),
      actorBorder: token('accent-fg'),
      clusterBkg: token('bg-subtle'),
      clusterBorder: token('border-strong'),
      edgeLabelBackground: token('bg'),
      lineColor: token('fg-muted'),
      textColor: token('fg'),
    },
  }
}

function ask(request: DiagramRequest): Promise<DrawnDiagram> {
  const asked = (worker ??= new Worker(new URL('./markdown-diagram-worker.ts', import.meta.url), { type: 'module' }))
  return new Promise((resolve, reject) => {
    function giveUp(failure: string): void {
      clearTimeout(timer)
      asked.terminate()
      worker = undefined
      reject(new Error(failure))
    }
    const timer = setTimeout(giveUp, PATIENCE_MS, t('diagramTooSlow'))
    asked.onerror = () => giveUp(t('noMermaid'))
    asked.onmessage = ({ data }: MessageEvent<DrawnDiagram>) => {
      clearTimeout(timer)
      resolve(data)
    }
    asked.postMessage(request)
  })
}

/** One at a time, so that a diagram which never ends costs no other its picture. */
export function drawDiagram(source: string, dark: boolean): Promise<DrawnDiagram> {
  const request = { library, source, config: themed(dark) }
  const drawn = latest.then(() => ask(request))
  latest = drawn.catch(() => {})
  return drawn
}
