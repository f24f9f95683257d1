// Servers say what is wrong only in the files that they are asked about. These are the files that an edit may have broken.
import { basename, dirname, extname } from 'node:path'
import type { Workspace } from '#sdk'
import type { Language } from './languages.ts'
import { sourcesIn } from './sources.ts'

const MAX_USERS = 20
const MAX_NAMES = 50
/** A module of this name is known by its folder's. */
const STANDS_FOR_FOLDER = /^(index|__init__)$/
const DECLARED =
  /(?:\b(?:function|def|func|class|interface|enum)|(?:^|export )(?:const|let|var|type))\s+(?:\([^)]*\) )?([\p{L}_][\p{L}\d_]*)/u

type Texts = Map<string, string>

/** What was declared on a line that is now gone. */
function namesChanged(before: Texts, after: Texts): string[] {
  return [...before].flatMap(([path, text]) => {
    const kept = new Set(after.get(path)?.split('\n'))
    return text.split('\n').flatMap((line) => (kept.has(line) ? [] : (DECLARED.exec(line)?.[1] ?? [])))
  })
}

function moduleOf(path: string, text: string): string {
  const stem = basename(path, extname(path))
  return /^package (\w+)/m.exec(text)?.[1] ?? (STANDS_FOR_FOLDER.test(stem) ? basename(dirname(path)) : stem)
}

/** First those that have a name whose declaration changed, then those that seem to import a changed file. */
export async function usersOf(
  workspace: Workspace,
  language: Language,
  before: Texts,
  after: Texts,
): Promise<string[]> {
  const modules = [...before].map(([path, text]) => moduleOf(path, text).replaceAll(/[^\p{L}\d_]/gu, '.'))
  const searches = [
    namesChanged(before, after).slice(0, MAX_NAMES),
    modules.map((name) => String.raw`(import|from|require|package|^\s*")\b.*\b${name}`),
  ]
  const found = new Set<string>()
  for (const patterns of searches.filter(({ length }) => length > 0)) {
    const flags = [
      '--files-with-matches',
      '--sort=path',
      '--word-regexp',
      ...patterns.map((each) => `--regexp=${each}`),
    ]
    for (const path of await sourcesIn(workspace, language, flags, MAX_USERS + before.size))
      if (!before.has(path) && found.size < MAX_USERS) found.add(path)
  }
  return [...found]
}
