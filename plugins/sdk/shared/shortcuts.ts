// Shortcuts as they are written in settings and in code: `Mod+Shift+P`.
const MODIFIERS: Record<string, string> = {
  mod: 'Mod',
  cmd: 'Mod',
  command: 'Mod',
  ctrl: 'Ctrl',
  control: 'Ctrl',
  alt: 'Alt',
  option: 'Alt',
  shift: 'Shift',
}
const ORDER = ['Mod', 'Ctrl', 'Alt', 'Shift']
const NAMED_KEYS = 'Enter Escape Tab Space Backspace Delete Insert Home End PageUp PageDown Up Down Left Right'.split(
  ' ',
)

/** The usual spelling, or nothing if the text is no shortcut, or is one that would swallow typing. */
export function normalizeShortcut(text: string): string | undefined {
  const parts = text
    .normalize('NFKC')
    .toLowerCase()
    .split('+')
    .map((part) => part.trim())
  const last = parts.pop() ?? ''
  const modifiers = parts.map((part) => MODIFIERS[part])
  const isFunctionKey = /^f([1-9]|1\d)$/.test(last)
  const key =
    isFunctionKey || /^[!-~]$/.test(last) ? last.toUpperCase() : NAMED_KEYS.find((name) => name.toLowerCase() === last)
  if (!key || modifiers.includes(undefined)) return undefined
  if (!isFunctionKey && modifiers.every((modifier) => modifier === 'Shift')) return undefined
  return [...ORDER.filter((modifier) => modifiers.includes(modifier)), key].join('+')
}
