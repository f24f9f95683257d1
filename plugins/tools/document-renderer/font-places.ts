import type { Host } from '#sdk'
import { join } from '#sdk/node/paths'

/** The folders in which a system keeps its fonts. */
export function fontPlaces(env: Host['env']): string[] {
  const within = (root: string | undefined, ...names: string[]): string[] =>
    root ? names.map((name) => join(root, name)) : []
  if (process.platform === 'win32') return within(env.SystemRoot ?? env.SYSTEMROOT ?? 'C:\\Windows', 'Fonts')
  if (process.platform === 'darwin')
    return ['/System/Library/Fonts', '/Library/Fonts', ...within(env.HOME, 'Library/Fonts')]
  return ['/usr/share/fonts', '/usr/local/share/fonts', ...within(env.HOME, '.local/share/fonts', '.fonts')]
}
