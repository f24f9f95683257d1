import type { Link } from '#sdk/node/remote/index'

/** The starter of Windows' programs and its sockets, the desktop's sockets, and what distributions share. */
const WAYS_OUT = ['/init', '/run/WSL', '/mnt/wslg', '/tmp/.X11-unix', '/mnt/wsl']

export interface Mounts {
  isWsl1: boolean
  /** Where Windows' own folders are, such as `/mnt/c`. */
  drives: string[]
  /** All by which a command could reach Windows. */
  closed: string[]
}

export async function mountsOf(link: Link): Promise<Mounts> {
  const table = String(await link.run('findmnt --raw --noheadings --output FSTYPE,TARGET'))
  const drives = [...table.matchAll(/^(?:9p|drvfs|virtiofs) (.+)$/gm)].map(([, place = '']) =>
    decodeURIComponent(place.replaceAll('%', '%25').replaceAll('\\x', '%')),
  )
  return { isWsl1: /^(wslfs|lxfs) \/$/m.test(table), drives, closed: [...WAYS_OUT, ...drives] }
}
