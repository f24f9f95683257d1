import script from 'virtual:frame-script/page'
import tokens from 'virtual:frame-script/tokens'
import type { StandalonePage } from '#sdk'
import { pagePolicy } from '#sdk/shared/window-policy'
import { lookOf, startOf } from './page-parts.ts'

/** The dark theme's values follow the light one's, and replace some of them. */
function tokenOf(name: string, theme: StandalonePage['theme']): string {
  const values = [...tokens.matchAll(new RegExp(`--${name}:([^;]+);`, 'g'))].map(([, value]) => value!.trim())
  return values.at(theme === 'dark' ? -1 : 0) ?? ''
}

/** It has no network outside Bridle either, as far as a file's own policy can see to that. */
export async function standalone({ theme, language, files, ...page }: StandalonePage): Promise<string> {
  const look = lookOf(theme, (name) => tokenOf(name, theme))
  const json = JSON.stringify({ ...(await startOf(page, look, language)), files }).replaceAll('<', '\\u003c')
  return `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${pagePolicy(files === 'served').join('; ')}">
<link rel="icon" href="data:,">
<body><script type="application/json">${json}</script><script>${script}</script>`
}
