import { currentLanguage, type FramePage } from '#sdk/ui'
import type { Look, PageStart } from './wire.ts'

/** The protocol's style variables, by the design token behind each. */
const VARIABLES = {
  'color-background-primary': 'bg',
  'color-background-secondary': 'bg-subtle',
  'color-background-info': 'accent-bg',
  'color-background-danger': 'danger-bg',
  'color-background-success': 'success-bg',
  'color-background-warning': 'warning-bg',
  'color-text-primary': 'fg',
  'color-text-secondary': 'fg-muted',
  'color-text-info': 'accent-fg',
  'color-text-danger': 'danger-fg',
  'color-text-success': 'success-fg',
  'color-text-warning': 'warning-fg',
  'color-border-primary': 'border',
  'color-border-secondary': 'border-strong',
  'color-ring-primary': 'accent',
  'font-sans': 'font-ui',
  'font-mono': 'font-mono',
  'border-radius-md': 'radius-md',
}

/** A page gets a library if its source names it. */
const LIBRARIES: [RegExp, () => Promise<{ default: string }>][] = [
  [/\bnew Chart\b|\bChart\.(defaults|register|getChart)/, () => import('virtual:frame-script/chart')],
  [/\bmermaid\b/, () => import('virtual:frame-script/mermaid')],
]

export function currentLook(): Look {
  const root = document.documentElement
  const style = getComputedStyle(root)
  const variables = Object.entries(VARIABLES).map(([name, token]) => [
    `--${name}`,
    style.getPropertyValue(`--${token}`),
  ])
  return {
    theme: root.dataset.theme === 'dark' ? 'dark' : 'light',
    variables: Object.fromEntries(variables) as Look['variables'],
  }
}

export async function startOf({ title, html, data, state }: FramePage): Promise<PageStart> {
  const modules = await Promise.all(LIBRARIES.filter(([sign]) => sign.test(html)).map(([, load]) => load()))
  const lang = currentLanguage() === 'zh' ? 'zh-CN' : 'en'
  return { ...currentLook(), title, html, data, state, lang, libraries: modules.map((module) => module.default) }
}

/** It has no network outside Bridle either, as far as a file's own policy can see to that. */
export async function standalone(page: FramePage): Promise<string> {
  const { default: script } = await import('virtual:frame-script/page')
  const json = JSON.stringify(await startOf(page)).replaceAll('<', '\\u003c')
  const policy =
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; form-action 'none'"
  return `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<body><script type="application/json">${json}</script><script>${script}</script>`
}
