import { glob, readFile } from 'node:fs/promises'
import { join, resolve } from '#sdk/node/paths'

/** As in ssh itself. */
const MAX_DEPTH = 16

/** The hosts that a configuration and its includes name outright. `ssh` has no way to list them. */
export async function hostsIn(file: string, userHome: string, seen = new Set<string>(), depth = 0): Promise<string[]> {
  if (seen.has(file) || depth > MAX_DEPTH) return []
  seen.add(file)
  const hosts: string[] = []
  const text = await readFile(file, 'utf8').catch(() => '')
  for (const [, keyword = '', rest = ''] of text.matchAll(/^[ \t]*(host|include)[ \t=]+([^#\r\n]*)/gim)) {
    const words = (rest.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ''))
    if (keyword.toLowerCase() === 'host') hosts.push(...words.filter((word) => /^\w[\w.-]*$/.test(word)))
    else {
      const patterns = words.map((word) =>
        resolve(
          join(userHome, '.ssh'),
          word.replace(/^~(?=\/)/, () => userHome),
        ),
      )
      for await (const included of glob(patterns)) hosts.push(...(await hostsIn(included, userHome, seen, depth + 1)))
    }
  }
  return [...new Set(hosts)]
}
