// Servers say what is wrong only in the files that they are asked about. These are the files that an edit may have broken.
import { basename, dirname, extname } from 'node:path'
import type { Workspace } from '#sdk'
import { type Project, projectFolderOf } from './programs.ts'
import { sourcesIn } from './sources.ts'

const MAX_USERS = 20
const MAX_CANDIDATES = 500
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

/** The outermost declarations around the lines that are only in the first texts, such as a type that has a new field. */
function namesAround(these: Texts, others: Texts): string[] {
  return [...these].flatMap(([path, text]) => {
    const kept = new Set(others.get(path)?.split('\n'))
    let name: string | undefined
    return text.split('\n').flatMap((line) => {
      if (/^\w/.test(line)) name = DECLARED.exec(line)?.[1]
      return name && !kept.has(line) ? name : []
    })
  })
}

export function moduleOf(path: string, text: string): string {
  const stem = basename(path, extname(path))
  return /^package (\w+)/m.exec(text)?.[1] ?? (STANDS_FOR_FOLDER.test(stem) ? basename(dirname(path)) : stem)
}

/** First those that have a name whose declaration changed, then those that seem to import a changed file, then those with a name whose body changed. */
export async function usersOf(
  workspace: Workspace,
  { language, folder }: Project,
  before: Texts,
  after: Texts,
): Promise<string[]> {
  const modules = [...before].map(([path, text]) => moduleOf(path, text).replaceAll(/[^\p{L}\d_]/gu, '.'))
  const searches = [
    namesChanged(before, after).slice(0, MAX_NAMES),
    modules.map((name) => String.raw`(import|from|require|package|^\s*")\b.*\b${name}`),
    [...new Set([...namesAround(before, after), ...namesAround(after, before)])].slice(0, MAX_NAMES),
  ]
  const isOwn = (path: string): boolean => projectFolderOf(language, path, workspace.root) === folder
  const folders = new Set([...before.keys()].map((path) => dirname(path)))
  const found = new Set<string>()
  for (const patterns of searches.filter(({ length }) => length > 0)) {
    if (found.size >= MAX_USERS) break
    const flags = [
      '--files-with-matches',
      '--sort=path',
      '--word-regexp',
      ...patterns.map((each) => `--regexp=${each}`),
    ]
    const paths = await sourcesIn(workspace, language, flags, MAX_CANDIDATES)
    for (const path of [...paths.filter((each) => folders.has(dirname(each))), ...paths.filter(isOwn), ...paths])
      if (!before.has(path) && found.size < MAX_USERS) found.add(path)
  }
  return [...found]
}
