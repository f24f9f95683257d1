// Searches the text of PDF and Office files. It goes to ripgrep too, so that a pattern means the same in them.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import type { Documents, ToolExecution } from '#sdk'
import { ripgrep, scratchFolderOf } from '#sdk/node'

const MAX_CHARS = 2_000_000
export const MAX_DOCUMENTS = 20

/** Ripgrep's records for one document. Its lines are the passages, and `places` has the place of each. */
export async function searchDocument(
  documents: Documents,
  file: string,
  flags: string[],
  record: RegExp,
  { agent: { id, workspace }, signal }: ToolExecution<unknown>,
): Promise<{ records: string[][]; places: string[]; whole: boolean }> {
  const { fs, root } = workspace
  const source = await fs.resolve(file, { cwd: root })
  const { passages, gaps, next } = await documents.read(workspace, source, { signal, maxChars: MAX_CHARS })
  const lines = passages.flatMap(({ place, text, row }) =>
    (row
      ? [
          row.cells
            .map((cell) => cell.text)
            .join(' | ')
            .replaceAll('\n', ' '),
        ]
      : text.split('\n')
    ).map((line) => ({ place, line })),
  )
  const copy = await fs.resolve(join(scratchFolderOf(workspace, id), `${randomUUID()}.txt`), { cwd: root })
  await fs.writeBytes(copy, Buffer.from(lines.map(({ line }) => line).join('\n')))
  const records: string[][] = []
  try {
    for await (const found of ripgrep([...flags, '--text', '--', copy.targetKey], record, workspace, signal))
      records.push(found)
  } finally {
    await fs.remove(copy)
  }
  return { records, places: lines.map(({ place }) => place), whole: !next && gaps.length === 0 }
}
