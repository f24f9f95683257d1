import { lookOf } from './page-parts.ts'
import type { Look } from './wire.ts'

export function currentLook(): Look {
  const root = document.documentElement
  const style = getComputedStyle(root)
  return lookOf(root.dataset.theme === 'dark' ? 'dark' : 'light', (token) => style.getPropertyValue(`--${token}`))
}
