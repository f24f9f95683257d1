// Searches the text of PDF and Office files. It goes to ripgrep too, so that a pattern means the same in them.
import { randomUUID } from 'node:crypto'
import type { Documents } from '../features/documents.ts'
import type { Workspace } from '../workspace.ts'
import { join } from './paths.ts'
import { ripgrep } from './ripgrep.ts'

const MAX_CHARS = 2_000_000

export interface DocumentReading {
  documents: Documents
  /** Where a document's text is put while it is searched. */
  scratch: string
}

/** What ripgrep prints after the name of one document. Its lines are the passages, and `places` has the place of each. */
export async function searchDocument(
  { documents, scratch }: DocumentReading,
  file: string,
  flags: string[],
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<{ rows: string[]; places: string[]; whole: boolean }> {
  const { fs, root } = workspace
  const source = await fs.resolve(file, { cwd: root })
  const { passages, gaps, next } = await documents.read(workspace, source, { signal, maxChars: MAX_CHARS })
  const lines = passages.flatMap(({ place, text, label, row, chart }, index) => {
    const cells = row?.cells.map((cell) => cell.text.replaceAll('\n', ' ')).join(' | ')
    const title = chart?.title && passages[index - 1]?.row?.table !== row?.table ? [chart.title] : []
    return [...title, ...(cells ?? (label ? `${label} ${text}` : text)).split('\n')].map((line) => ({ place, line }))
  })
  const copy = await fs.resolve(join(scratch, `${randomUUID()}.txt`), { cwd: root })
  await fs.writeBytes(copy, Buffer.from(lines.map(({ line }) => line).join('\n')))
  const args = [...flags, '--text', '--', copy.targetKey]
  const rows: string[] = []
  try {
    for await (const [row = ''] of ripgrep(args, /[^\0]*\0([^\n]*)\n/gy, workspace, signal)) rows.push(row)
  } finally {
    await fs.remove(copy)
  }
  return { rows, places: lines.map(({ place }) => place), whole: !next && gaps.length === 0 }
}
