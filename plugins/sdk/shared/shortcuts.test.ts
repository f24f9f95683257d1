import { expect, test } from 'vitest'
import { normalizeShortcut } from './shortcuts.ts'

test.each([
  ['shift+cmd+p', 'Mod+Shift+P'],
  ['Ctrl + `', 'Ctrl+`'],
  ['ｍｏｄ＋ｋ', 'Mod+K'],
  ['f5', 'F5'],
  ['alt+pagedown', 'Alt+PageDown'],
  ['p', undefined],
  ['Shift+P', undefined],
  ['Mod+K Mod+S', undefined],
  ['Hyper+P', undefined],
])('%s reads as %s', (typed, shortcut) => {
  expect(normalizeShortcut(typed)).toBe(shortcut)
})
