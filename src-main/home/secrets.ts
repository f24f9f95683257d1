// Keys belong in the keychain. These are the places where one can still have been typed by hand.
import Sqlite from 'better-sqlite3'
import { isMap, isScalar, parseDocument, visit } from 'yaml'
import { z } from 'zod'
import { replaceSecrets } from '#sdk/shared/server-secrets'

/** Of a plugin's option. Narrower than a server's rule, because most options are no secret and must not be lost. */
const SECRET_KEY = /(api|access|private)[_-]?key$|token$|secret|password/i
const REMOVED = '${REMOVED_FROM_BACKUP}'

const word = z.coerce.string()
const words = z.record(z.string(), word).optional().catch(undefined)
const Server = z
  .object({
    env: words,
    headers: words,
    url: word.optional(),
    args: z.array(word).optional().catch(undefined),
    oauth: z.object({ clientSecret: word.optional() }).optional().catch(undefined),
  })
  .catch({})

function isLiteral(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && !value.includes('${')
}

/** The same text if it holds no secret, and nothing if it cannot be read well enough to tell. */
export function yamlWithoutSecrets(text: string): string | undefined {
  const document = parseDocument(text)
  if (document.errors.length > 0) return undefined

  let changed = false
  function rewrite(node: unknown, value: string): void {
    if (!isScalar(node) || String(node.value) === value) return
    Object.assign(node, { value, type: 'QUOTE_DOUBLE' })
    changed = true
  }
  /** Writes in what differs, so that the comments around it stay. */
  function update(path: unknown[], value: unknown): void {
    if (typeof value === 'string') rewrite(document.getIn(path, true), value)
    else for (const [key, inner] of Object.entries(value ?? {})) update([...path, key], inner)
  }

  const servers = document.get('mcpServers')
  for (const [name, server] of Object.entries(isMap(servers) ? servers.toJS(document) : {}))
    update(
      ['mcpServers', name],
      replaceSecrets(Server.parse(server), (_, secret) => (isLiteral(secret) ? REMOVED : secret)),
    )
  visit(document, {
    Pair: (_, { key, value }) =>
      void (SECRET_KEY.test(String(key)) && isScalar(value) && isLiteral(value.value) && rewrite(value, REMOVED)),
  })
  return changed ? document.toString() : text
}

/** Takes ignored files, secret files and the files of repositories out of a copy of the checkpoints. */
export function removePrivateCopies(file: string): void {
  const copy = new Sqlite(file)
  try {
    if (!copy.prepare("SELECT 1 FROM sqlite_master WHERE name = 'private_blobs'").get()) return
    // A head would make the next checkpoint take those files for copied.
    copy.exec('PRAGMA secure_delete = ON; DELETE FROM private_blobs; DELETE FROM heads')
  } finally {
    copy.close()
  }
}

/** Takes secrets out of the options of installed plugins, in a copy of the database. Returns those plugins' ids. */
export function removeSecretOptions(copy: Sqlite.Database): string[] {
  if (!copy.prepare("SELECT 1 FROM sqlite_master WHERE name = 'storage'").get()) return []
  copy.pragma('secure_delete = ON')
  const ours = "namespace = 'installed-plugins'"
  const records = copy.prepare<[], { key: string; value: string }>(`SELECT key, value FROM storage WHERE ${ours}`).all()
  return records.flatMap(({ key: id, value }) => {
    const record = JSON.parse(value) as { config: unknown }
    const clean = JSON.stringify(record.config, (key, each: unknown) =>
      SECRET_KEY.test(key) && isLiteral(each) ? undefined : each,
    )
    if (clean === JSON.stringify(record.config)) return []
    copy
      .prepare(`UPDATE storage SET value = ? WHERE ${ours} AND key = ?`)
      .run(JSON.stringify({ ...record, config: JSON.parse(clean) }), id)
    return [id]
  })
}
