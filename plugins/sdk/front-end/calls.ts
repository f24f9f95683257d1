import { oneLine } from '#sdk/shared'
import type { CallView } from '#sdk/shared/rows'

const PATH_ARGUMENTS = ['file_path', 'path']
const SUBJECT_ARGUMENTS = ['pattern', 'query', 'url', ...PATH_ARGUMENTS, 'command', 'description', 'name']
const MAX_SUBJECT_CHARS = 200

function firstText({ args }: Pick<CallView, 'args'>, names: string[]): string | undefined {
  return names.map((name) => args[name]).find((value) => typeof value === 'string')
}

/** What a call is about, in one line. */
export function subjectOf(call: Pick<CallView, 'args'>): string {
  return oneLine(firstText(call, SUBJECT_ARGUMENTS) ?? '', MAX_SUBJECT_CHARS)
}

/** The file that a call names, as the model wrote it. */
export function pathOf(call: Pick<CallView, 'args'>): string | undefined {
  return firstText(call, PATH_ARGUMENTS)
}

/** The unified diff of what a finished call changed. */
export function patchOfCall({ result }: CallView): string | undefined {
  const patch = result?.meta?.patch
  return typeof patch === 'string' && patch ? patch : undefined
}

/** The lines of each hunk of a unified diff, with their signs. */
export function hunksOf(patch: string): string[][] {
  const hunks: string[][] = []
  for (const line of patch.replace(/\r?\n$/, '').split(/\r?\n/)) {
    if (line.startsWith('@@ ')) hunks.push([])
    else hunks.at(-1)?.push(line)
  }
  return hunks
}
