import type { ReactNode } from 'react'
import { normalizeShortcut } from '../shared/shortcuts.ts'
import type { ListedAction } from '../window/window.ts'
import css from './pick-list.module.css'

export const IS_MAC = navigator.userAgent.includes('Mac')

/** By their place on the keyboard, so that Shift, Option or an input method does not turn them into other signs. */
const PUNCTUATION: Record<string, string> = {
  Backquote: '`',
  Minus: '-',
  Equal: '=',
  BracketLeft: '[',
  BracketRight: ']',
  Backslash: '\\',
  Semicolon: ';',
  Quote: "'",
  Comma: ',',
  Period: '.',
  Slash: '/',
}
const MAC_SIGNS: Record<string, string> = { Mod: '⌘', Ctrl: '⌃', Alt: '⌥', Shift: '⇧' }

/** The shortcut that a keystroke is, if it is one. */
export function shortcutOf(
  event: Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>,
): string | undefined {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = event
  if (metaKey && !IS_MAC) return undefined
  const name = /^[a-z]$/i.test(key) ? key : (PUNCTUATION[code] ?? code.replace(/^(Key|Digit|Arrow)/, ''))
  const held = [
    (IS_MAC ? metaKey : ctrlKey) && 'Mod',
    IS_MAC && ctrlKey && 'Ctrl',
    altKey && 'Alt',
    shiftKey && 'Shift',
  ]
  return normalizeShortcut([...held.filter(Boolean), name].join('+'))
}

export function sameShortcut(a: string, b: string): boolean {
  const onThisSystem = (shortcut: string): string => (IS_MAC ? shortcut : shortcut.replace('Ctrl', 'Mod'))
  return onThisSystem(a) === onThisSystem(b)
}

/** Where two actions have the same keys, the user's own choice wins. */
export function actionFor(keys: string, actions: readonly ListedAction[]): ListedAction | undefined {
  const bound = actions.filter(({ shortcut }) => shortcut && sameShortcut(shortcut, keys))
  return bound.find(({ shortcut, defaultShortcut }) => shortcut !== defaultShortcut) ?? bound[0]
}

export function Shortcut({ keys }: { keys: string }): ReactNode {
  const text = IS_MAC
    ? keys.replaceAll(/(\w+)\+/g, (_, name: string) => MAC_SIGNS[name] ?? name)
    : keys.replace('Mod', 'Ctrl')
  return <kbd className={css.keys}>{text}</kbd>
}
