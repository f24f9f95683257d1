import type { Look } from './wire.ts'

interface Libraries {
  Chart?: {
    defaults: { color?: string; borderColor?: string; font: { family?: string } }
    instances: Record<string, { update(): void }>
  }
  mermaid?: { initialize(options: object): void }
}

/** Gives the page, and the libraries in it, the window's theme. */
export function applyLook({ theme, variables }: Look): void {
  const root = document.documentElement
  root.dataset.theme = theme
  for (const [name, value] of Object.entries(variables)) root.style.setProperty(name, value)

  const { Chart, mermaid } = window as Libraries
  const fontFamily = variables['--font-sans']
  if (Chart?.defaults) {
    Object.assign(Chart.defaults, {
      color: variables['--color-text-secondary'],
      borderColor: variables['--color-border-primary'],
    })
    Chart.defaults.font.family = fontFamily
    for (const chart of Object.values(Chart.instances)) chart.update()
  }
  mermaid?.initialize?.({ theme: theme === 'dark' ? 'dark' : 'neutral', fontFamily })
}
