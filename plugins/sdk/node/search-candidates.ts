// Finding the files that are not UTF-8 takes twice as long as a search. Plain words need that only where they occur.
import { literalPattern } from '../shared/literal-pattern.ts'
import type { Workspace } from '../workspace.ts'
import { FILE_NAME, FILES_PER_RUN, ripgrep } from './ripgrep.ts'

/** ASCII that stands for itself, with `|` between alternatives. Every encoding without NULs spells it alike. */
const PLAIN_WORDS = /^([\w !"#%&',/:;<=>@`|~-]|\\[$()*+./?[\\\]^{|}-])+$/
const ASCII = /^[ -~]+$/
/** What the bytes of these files say is not their text. */
const NOT_AS_WRITTEN = [String.raw`--regexp=\x00`, '--regexp=%PDF-']

export interface Sought {
  pattern: string
  isLiteral?: boolean
  ignoresCase?: boolean
}

/** All the files in `where` that can have a match. Nothing if the pattern does not tell, or if they are many. */
export async function candidatesFor(
  { pattern, isLiteral, ignoresCase }: Sought,
  where: string[],
  isWanted: (file: string) => boolean,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<string[] | undefined> {
  if (!(isLiteral ? ASCII : PLAIN_WORDS).test(pattern)) return undefined
  const words = isLiteral ? literalPattern(pattern) : pattern
  const args = [
    '--files-with-matches',
    '--text',
    `--regexp=${ignoresCase ? `(?i:${words})` : words}`,
    ...NOT_AS_WRITTEN,
  ]
  const files: string[] = []
  for await (const [file = ''] of ripgrep([...args, ...where], FILE_NAME, workspace, signal)) {
    // A name that is not UTF-8 cannot be handed back to ripgrep.
    if (isWanted(file) && (files.push(file) > FILES_PER_RUN || file.includes('\uFFFD'))) return undefined
  }
  return files
}
