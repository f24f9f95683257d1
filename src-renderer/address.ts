// The part of the window's address after the #. It holds the folder, so that each window keeps its own through a reload.
type Key = 'folder' | 'session' | 'token' | 'pair'

export function readAddress(key: Key): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(key)
}

export function addressOf(values: Partial<Record<Key, string>>): string {
  return new URL(`#${new URLSearchParams(values)}`, location.href).href
}

export function writeAddress(key: Key, value: string | undefined): void {
  const values = new URLSearchParams(location.hash.slice(1))
  if (value === undefined) values.delete(key)
  else values.set(key, value)
  history.replaceState(null, '', addressOf(Object.fromEntries(values)))
}
