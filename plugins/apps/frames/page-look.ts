import type { Look } from './wire.ts'

type Coloured = { color: unknown }

interface Libraries {
  Chart?: {
    defaults: Coloured & { font: { family?: string }; scale: Record<'ticks' | 'title' | 'grid' | 'border', Coloured> }
    instances: Record<string, { update(): void }>
  }
  mermaid?: { initialize(options: object): void; run(): Promise<void> }
}

let look: Look
/** One for each library in the page. */
const redraws: (() => void)[] = []

export function setFill(fill: boolean | undefined): void {
  document.documentElement.toggleAttribute('data-fill', Boolean(fill))
}

/** Gives the page, and the libraries in it, the window's theme. */
export function applyLook(next: Look): void {
  look = next
  const root = document.documentElement
  root.dataset.theme = look.theme
  for (const [name, value] of Object.entries(look.variables)) root.style.setProperty(name, value)
  for (const redraw of redraws) redraw()
}

function dressCharts({ defaults, instances }: NonNullable<Libraries['Chart']>): void {
  const text = (): string | undefined => look.variables['--color-text-secondary']
  // A chart copies its scales' defaults, so these are functions. A default `borderColor` would cost it its palette.
  defaults.scale.ticks.color = defaults.scale.title.color = text
  defaults.scale.grid.color = defaults.scale.border.color = () => look.variables['--color-border-primary']
  defaults.color = text()
  defaults.font.family = look.variables['--font-sans']
  redraws.push(() => {
    defaults.color = text()
    for (const chart of Object.values(instances)) chart.update()
  })
}

function dressDiagrams(mermaid: NonNullable<Libraries['mermaid']>): void {
  const { initialize } = mermaid
  const sources = [...document.querySelectorAll('.mermaid')].map((element) => [element, element.innerHTML] as const)
  let own = {}
  // A page's own settings are added to the theme, and do not replace it.
  mermaid.initialize = (options) => {
    own = options
    initialize({ theme: look.theme === 'dark' ? 'dark' : 'neutral', fontFamily: look.variables['--font-sans'], ...own })
  }
  mermaid.initialize(own)
  redraws.push(() => {
    mermaid.initialize(own)
    for (const [element, source] of sources) {
      element.removeAttribute('data-processed')
      element.innerHTML = source
    }
    void mermaid.run()
  })
}

/** After the libraries have run, and before the page's own scripts do. */
export function dressLibraries(): void {
  // An element with such an id is a global too.
  const { Chart, mermaid } = window as Libraries
  if (Chart?.defaults) dressCharts(Chart)
  if (mermaid?.initialize) dressDiagrams(mermaid)
}
