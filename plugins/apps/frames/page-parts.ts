// What a page is started with, in the window and in the kernel alike.
import { defineMessages, type Language } from '#sdk/shared/labels'
import type { Look, PageStart } from './wire.ts'

const t = defineMessages({ ok: 'OK', cancel: 'Cancel' })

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
  [
    /\bnew Chart\b|\bChart\.(defaults|register|getChart)|\/\/[^\s'"]+\bchart\.js\b/,
    () => import('virtual:frame-script/chart'),
  ],
  [/\bmermaid\b/, () => import('virtual:frame-script/mermaid')],
]

export function lookOf(theme: Look['theme'], valueOf: (token: string) => string): Look {
  const variables = Object.entries(VARIABLES).map(([name, token]) => [`--${name}`, valueOf(token)])
  return { theme, variables: Object.fromEntries(variables) as Look['variables'] }
}

export async function startOf(
  { title, html, data, state }: Pick<PageStart, 'title' | 'html' | 'data' | 'state'>,
  look: Look,
  language: Language,
): Promise<PageStart> {
  const modules = await Promise.all(LIBRARIES.filter(([sign]) => sign.test(html)).map(([, load]) => load()))
  const libraries = modules.map((module) => module.default)
  const lang = language === 'zh' ? 'zh-CN' : 'en'
  return { ...look, title, html, data, state, lang, libraries, words: await t.in(language) }
}
