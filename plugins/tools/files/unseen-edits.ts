// An edit of a file that the model has not read, or that something else, such as a formatter, has changed since.
import { BridleError, codeOf, type FileSystem, type FsTarget, messageOf, type TextChange, type TextEdit } from '#sdk'
import { clip } from '#sdk/shared'
import { patchOf } from '#sdk/shared/patch'
import type { KnownText } from './known-texts.ts'

const MAX_DIFF_CHARS = 4000

export function isUnseen(error: unknown): error is BridleError {
  return codeOf(error) === 'FS_STALE' || codeOf(error) === 'FS_NOT_READ'
}

/** Only a match that is exact and unique applies, since the model has not seen what else would match. */
export async function editUnseen(
  fs: FileSystem,
  target: FsTarget,
  edit: TextEdit,
  { refusal, dryRun }: { refusal: BridleError; dryRun: boolean },
): Promise<TextChange> {
  try {
    return await fs.editText(target, { ...edit, replaceAll: false }, { dryRun })
  } catch (error) {
    const code = codeOf(error)
    if (code !== 'FS_NO_MATCH' && code !== 'FS_AMBIGUOUS') throw error
    const why = code === 'FS_NO_MATCH' ? messageOf(error) : 'The text to replace occurs more than once.'
    throw new BridleError(refusal.code, `${refusal.message} ${why}`)
  }
}

/** What to tell the model of the other changes, and whether that is all that differs from the version that it saw. */
export async function describeOtherChanges(
  path: string,
  known: KnownText | undefined,
  { seenVersion, found }: { seenVersion: string; found: string },
): Promise<{ note?: string; complete: boolean }> {
  const opening = 'Before this edit, something else had changed the file'
  if (!known) return { note: `${opening}. Read it to see how it is now.`, complete: false }
  const current = known.version === seenVersion
  if (known.text === found) return { complete: current }
  const patch = await patchOf(path, { before: known.text, after: found })
  const hunks = patch.slice(patch.indexOf('\n@@') + 1).trimEnd()
  if (hunks.length <= MAX_DIFF_CHARS) return { note: `${opening}:\n${hunks}`, complete: current }
  return { note: `${opening}:\n${clip(hunks, MAX_DIFF_CHARS)}\n[More changed. Read the file.]`, complete: false }
}
