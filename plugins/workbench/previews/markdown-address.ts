import { decodeAddress, placeOfAddress } from '#sdk/ui'

export interface Target {
  path: string
  line?: number
  /** The name of a heading or an anchor. */
  section?: string
}

/** Where an address in the file `from` leads. As on GitHub, a leading slash is the top of the open folder. */
export function targetOf(address: string, from: string): Target | undefined {
  const section = address.includes('#') ? decodeAddress(address.slice(address.indexOf('#') + 1)) : undefined
  if (address.startsWith('#')) return { path: from, section }
  const place = placeOfAddress(address)
  if (!place) return undefined
  const { path, line } = place
  const absolute = /^([a-z]:[/\\]|file:)/i.test(address)
  const folder = path.startsWith('/') ? '.' : from.replace(/[^/\\]*$/, '')
  return { path: absolute ? path : withoutDots(folder + path), line, section: line ? undefined : section }
}

function withoutDots(path: string): string {
  const names: string[] = []
  for (const name of path.split(/[/\\]+/)) {
    if (name === '..' && names.length > 0 && names.at(-1) !== '..') names.pop()
    else if (name !== '.') names.push(name)
  }
  return names.join('/') || '.'
}
