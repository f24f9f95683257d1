// The files that a write reads. They are found without parsing, since permission is worked out before anything loads.
import type { WriteArgs } from './arguments.ts'

export const MAX_PICTURES = 200
/** Unlike Markdown's own rule, it lets a path have spaces and backslashes. */
export const PICTURE = /!\[((?:[^[\]\n]|\[[^[\]\n]*\]){0,500})\]\(((?:[^()\n]|\([^()\n]*\)){1,1000})\)/g

/** From what stands between a picture's round brackets. */
export function picturePath(written: string): string {
  const path = written
    .replace(/\s"[^"]*"\s*$/, '')
    .trim()
    .replace(/^<(.*)>$/, '$1')
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

export function isAddress(path: string): boolean {
  return /^([a-z][a-z\d+.-]+:|[/\\]{2})/i.test(path)
}

/** It stops at one more than the limit. */
export function picturesOf({ markdown = '', sheets = [] }: WriteArgs): string[] {
  const prose = markdown.replaceAll(/^ {0,3}(`{3,}(?!`)(?!.*`)|~{3,}(?!~)).*\n[^]*?(?:^ {0,3}\1|(?![^]))/gm, '')
  const paths = [
    ...Array.from(prose.matchAll(PICTURE), (match) => picturePath(match[2]!)),
    ...sheets.flatMap(({ pictures = [] }) => pictures.map(({ path }) => path)),
  ]
  return [...new Set(paths)].filter((path) => path && !isAddress(path)).slice(0, MAX_PICTURES + 1)
}

/** With each picture's path as `find` spells it. */
export async function respellPictures(markdown: string, find: (path: string) => Promise<string>): Promise<string> {
  const spellings = new Map<string, string>()
  for (const path of picturesOf({ file_path: '', markdown })) spellings.set(path, await find(path))
  return markdown.replaceAll(PICTURE, (whole, description: string, written: string) => {
    const path = picturePath(written)
    const found = spellings.get(path) ?? path
    return found === path ? whole : `![${description}](<${found.replaceAll('%', '%25')}>)`
  })
}
