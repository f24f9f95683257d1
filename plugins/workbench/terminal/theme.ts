import type { ITheme } from '@xterm/xterm'

const ANSI = {
  red: '--danger-fg',
  green: '--success-fg',
  yellow: '--warning-fg',
  blue: '--accent-fg',
  magenta: '--code-token-keyword',
  cyan: '--code-token-constant',
}

export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim()
}

/** The terminal's colours, from the design tokens as they stand. */
export function currentTheme(): ITheme {
  const colours = Object.entries(ANSI).flatMap(([colour, name]) => [
    [colour, token(name)],
    [`bright${colour[0]!.toUpperCase()}${colour.slice(1)}`, token(name)],
  ])
  return {
    ...Object.fromEntries(colours),
    background: token('--bg'),
    foreground: token('--fg'),
    cursor: token('--fg'),
    cursorAccent: token('--bg'),
    selectionBackground: token('--accent'),
    selectionInactiveBackground: token('--border-strong'),
  }
}
