import { BridleError, type UserInput } from '#sdk'
import type { Target } from './devtools.ts'

type Key = Omit<Extract<UserInput, { key: string }>, 'kind'>

const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8]
const MODIFIERS = new Map(
  Object.entries({ alt: ALT, option: ALT, control: CONTROL, ctrl: CONTROL, meta: META, cmd: META, shift: SHIFT }),
)
const KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  Delete: 46,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Shift: 16,
  Control: 17,
  Alt: 18,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`F${at + 1}`, 112 + at])),
}
const ALIASES = new Map(Object.entries({ return: 'enter', esc: 'escape', del: 'delete', space: ' ' }))
/** On a Mac, the menu and not the page would carry these out. */
const COMMANDS = new Map(Object.entries({ a: 'selectAll', z: 'undo', Z: 'redo' }))

export function keyFor(character: string, modifiers = 0): Key {
  const upper = character.toUpperCase()
  const code = /^[a-z]$/i.test(character) ? `Key${upper}` : /^\d$/.test(character) ? `Digit${character}` : ''
  if (character === ' ') return { key: ' ', code: 'Space', keyCode: 32, modifiers }
  return { key: character, code, keyCode: code ? upper.charCodeAt(0) : 0, modifiers }
}

/** Such as `Enter`, `w` or `Control+Shift+z`. */
export function parseKeys(keys: string): Key {
  const names = keys.split(/\+(?=.)/)
  const last = (names.pop() ?? '').replace(/^(?:Key|Digit)(\w)$/, (_, sign: string) => sign.toLowerCase())
  const held = names.map((each) => MODIFIERS.get(each.trim().toLowerCase()))
  const modifiers = held.reduce<number>((all, each) => all | (each ?? 0), 0)
  const wanted = ALIASES.get(last.toLowerCase()) ?? last.toLowerCase()
  const named = Object.entries(KEY_CODES).find(([key]) => [wanted, `arrow${wanted}`].includes(key.toLowerCase()))
  if (held.includes(undefined) || (!named && wanted.length !== 1))
    throw new BridleError('BAD_KEY', `${keys} is not a key. Write one, such as Enter, ArrowDown, w or Control+a.`)
  if (named) return { key: named[0], code: named[0], keyCode: named[1], modifiers }
  const isShortcut = modifiers & (CONTROL | META)
  const character = modifiers & SHIFT ? wanted.toUpperCase() : isShortcut || wanted === ' ' ? wanted : last
  return keyFor(character, modifiers)
}

/** The app's browser shares the clipboard with the user. */
export function touchesClipboard({ key, modifiers }: Key): boolean {
  if (modifiers & (CONTROL | META) && /^(c|v|x|Insert)$/i.test(key)) return true
  return Boolean(modifiers & SHIFT) && /^(Insert|Delete)$/.test(key)
}

export async function sendKey(
  window: Target,
  kind: 'keyDown' | 'keyUp',
  { key, code, keyCode, modifiers }: Key,
): Promise<void> {
  const isShortcut = Boolean(modifiers & (CONTROL | META))
  const typed = key === 'Enter' ? '\r' : key.length === 1 ? key : undefined
  const text = kind === 'keyDown' && !isShortcut ? typed : undefined
  const command = kind === 'keyDown' && isShortcut && COMMANDS.get(key)
  await window.send('Input.dispatchKeyEvent', {
    type: kind === 'keyDown' && !text ? 'rawKeyDown' : kind,
    key,
    code,
    text,
    modifiers,
    windowsVirtualKeyCode: keyCode,
    commands: command ? [command] : [],
  })
}

export async function pressKey(window: Target, key: Key): Promise<void> {
  await sendKey(window, 'keyDown', key)
  await sendKey(window, 'keyUp', key)
}
