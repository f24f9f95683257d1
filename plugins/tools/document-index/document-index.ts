import { type Context, type FsTarget, messageOf, type Passage, type Workspace } from '#sdk'
import { FILE_NAME, type Database, indexable, matchQuery, ripgrep, snippetOf, wordsOf } from '#sdk/node'

const MIGRATIONS = [
  `CREATE TABLE indexed_files (id INTEGER PRIMARY KEY, root TEXT NOT NULL, path TEXT NOT NULL, version TEXT NOT NULL, fault TEXT, UNIQUE (root, path));
   CREATE TABLE indexed_parts (id INTEGER PRIMARY KEY, file INTEGER NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL);
   CREATE INDEX indexed_parts_by_file ON indexed_parts (file);
   CREATE VIRTUAL TABLE indexed_words USING fts5 (text, content = '', contentless_delete = 1)`,
]
const DOCUMENT = /\.(pdf|doc[xm]?|xls[xm]?|ods|pptx|csv|md|markdown|txt|rst)$/i
/** Raised when documents come to be read differently, so that they are read again. */
const READING = 2
const MAX_FILES = 20_000
const MAX_FILE_CHARS = 2_000_000
const PART_CHARS = 400
const CATCH_UP_MS = 20_000
const MAX_FOUND = 12
const SNIPPET_CHARS = 240

interface Part {
  place: string
  text: string
}

/** Short passages go together under the place of the first, so that words near each other are found together. */
function partsOf(passages: Passage[]): Part[] {
  const parts: Part[] = []
  for (const passage of passages.filter(({ text }) => text.trim())) {
    const { place } = passage
    const text = [passage.label, passage.chart?.title, passage.text].filter(Boolean).join(' ')
    const last = parts.at(-1)
    const joins =
      last && last.text.length + text.length < PART_CHARS && (place === last.place || /^(line|paragraph) /.test(place))
    if (joins) last.text += `\n${text}`
    else parts.push({ place, text })
  }
  return parts
}

/** The text of each workspace's documents. It catches up when it is searched, reading only the files that changed. */
export class DocumentIndex {
  private readonly sql: Database['connection']

  constructor(private readonly services: Pick<Context, 'database' | 'documents' | 'policy'>) {
    services.database.migrate('document-index', MIGRATIONS)
    this.sql = services.database.connection
  }

  async search(workspace: Workspace, query: string, signal: AbortSignal): Promise<string[]> {
    const words = wordsOf(query)
    if (words.length === 0) return []
    const behind = await this.catchUp(workspace, signal)
    const found = this.sql
      .prepare<[string, string], Part & { path: string }>(
        `SELECT path, place, parts.text FROM indexed_words JOIN indexed_parts parts ON parts.id = indexed_words.rowid JOIN indexed_files files ON files.id = file
         WHERE indexed_words MATCH ? AND root = ? ORDER BY rank LIMIT ${MAX_FOUND}`,
      )
      .all(matchQuery(words, 'OR'), workspace.address)
    const faults = this.sql
      .prepare<[string], string>('SELECT fault FROM indexed_files WHERE root = ? AND fault IS NOT NULL')
      .pluck()
      .all(workspace.address)
    return [
      ...found.map(({ path, place, text }) => `${path}, ${place}: ${snippetOf(text, words, SNIPPET_CHARS)}`),
      ...(found.length === 0 ? ['No indexed document holds any of these words.'] : []),
      ...(faults.length > 0 ? [`[${faults.length} not searched in full. ${faults.slice(0, 3).join(' ')}]`] : []),
      ...(behind > 0 ? [`[${behind} documents are not indexed yet. Search again to go on.]`] : []),
    ]
  }

  /** Returns how many files there was no time for. What has changed, gone or been denied is dropped first. */
  private async catchUp(workspace: Workspace, signal: AbortSignal): Promise<number> {
    const present = await this.listFiles(workspace, signal)
    const known = this.sql
      .prepare<[string], { id: number; path: string; version: string }>(
        'SELECT id, path, version FROM indexed_files WHERE root = ?',
      )
      .all(workspace.address)
    for (const { id, path, version } of known) {
      if (present.get(path)?.version === version) present.delete(path)
      else this.drop(id)
    }
    const deadline = Date.now() + CATCH_UP_MS
    for (const [path, { target, version }] of present) {
      if (Date.now() > deadline) break
      const read = await this.services.documents.read(workspace, target, { signal, maxChars: MAX_FILE_CHARS }).then(
        ({ passages, next, gaps }) => ({
          parts: partsOf(passages),
          fault: next ? `${path} is indexed up to ${next}.` : gaps[0] && `${path}: ${gaps[0]}`,
        }),
        (error: unknown) => (signal.throwIfAborted(), { parts: [], fault: messageOf(error) }),
      )
      this.add([workspace.address, path, version, read.fault ?? null], read.parts)
      present.delete(path)
    }
    return present.size
  }

  private async listFiles(
    workspace: Workspace,
    signal: AbortSignal,
  ): Promise<Map<string, { target: FsTarget; version: string }>> {
    const { fs, root } = workspace
    const denied = this.services.policy.readDenials(workspace)
    const files = new Map<string, { target: FsTarget; version: string }>()
    for await (const [path = ''] of ripgrep(['--files', '--path-separator=/'], FILE_NAME, workspace, signal)) {
      // Office keeps a lock file beside each open document.
      if (!DOCUMENT.test(path) || /(^|\/)~\$/.test(path)) continue
      const target = await fs.resolve(path, { cwd: root })
      const stat = target.inside && !denied(target.targetKey) && (await fs.stat(target))
      if (stat && files.set(path, { target, version: `${READING} ${stat.version}` }).size > MAX_FILES)
        throw new Error(`This folder has more than ${MAX_FILES} documents, which is too many to index. Use grep.`)
    }
    return files
  }

  private add(file: (string | null)[], parts: Part[]): void {
    const { sql } = this
    const addPart = sql.prepare('INSERT INTO indexed_parts (file, place, text) VALUES (?, ?, ?)')
    const addWords = sql.prepare('INSERT INTO indexed_words (rowid, text) VALUES (?, ?)')
    sql
      .transaction(() => {
        // Another search may have got there first.
        const { changes, lastInsertRowid: id } = sql
          .prepare('INSERT OR IGNORE INTO indexed_files (root, path, version, fault) VALUES (?, ?, ?, ?)')
          .run(file)
        for (const { place, text } of changes > 0 ? parts : [])
          addWords.run(addPart.run(id, place, text).lastInsertRowid, indexable(text))
      })
      .immediate()
  }

  private drop(file: number): void {
    const steps = [
      'indexed_words WHERE rowid IN (SELECT id FROM indexed_parts WHERE file = ?)',
      'indexed_parts WHERE file = ?',
      'indexed_files WHERE id = ?',
    ]
    this.sql.transaction(() => steps.forEach((step) => this.sql.prepare(`DELETE FROM ${step}`).run(file))).immediate()
  }
}
