// Answers where a name is defined or used.
import { type Agent, BridleError, type Context, isSecretFile, UsageError } from '#sdk'
import { relative } from '#sdk/node/paths'
import { unlessAborted } from '#sdk/shared'
import type { Place, Wanted } from './client.ts'
import type { Servers } from './servers.ts'
import { sourcesIn, textOnDisk } from './sources.ts'

const MAX_PLACES = 100
const MAX_LINE_CHARS = 200
const MAX_SHOWN = 50
const QUALIFIER = /^.*[.:]/
const PART_OF_A_NAME = /[\p{L}\p{N}_$]/u

export interface SymbolQuery {
  file_path: string
  symbol: string
  line?: number
  find: Wanted
}

/** Its first use as a whole word, on that line or else the nearest. Of `a.b`, it is the place of `b`. */
function locate(text: string, symbol: string, near = 1): Omit<Place, 'path'> | undefined {
  const skipped = QUALIFIER.exec(symbol)?.[0].length ?? 0
  const places = text.split('\n').flatMap((content, index) => {
    for (let at = content.indexOf(symbol); at >= 0; at = content.indexOf(symbol, at + 1)) {
      if (!PART_OF_A_NAME.test((content[at - 1] ?? '') + (content[at + symbol.length] ?? '')))
        return { line: index + 1, column: at + skipped + 1, isComment: /^\s*(\/\/|\/?\*|#)/.test(content) }
    }
    return []
  })
  return places.toSorted(
    (a, b) => Number(a.isComment) - Number(b.isComment) || Math.abs(a.line - near) - Math.abs(b.line - near),
  )[0]
}

export async function findSymbol(
  ctx: Context,
  servers: Servers,
  query: SymbolQuery,
  agent: Agent,
  signal: AbortSignal,
): Promise<string> {
  const { workspace } = agent
  const { fs, root } = workspace
  const { file_path: typed, symbol } = query
  const { targetKey: path } = await fs.resolve(typed, { cwd: root })
  const text = await textOnDisk(workspace, path)
  if (text === undefined) throw new BridleError('FS_NOT_FOUND', `There is no file ${typed}.`)
  const project = await servers.projectOf(workspace, path)
  const server =
    project && (await servers.serverOf(workspace, project, ctx.permissions.rightsOf(agent).mode === 'full'))
  if (!server) throw new UsageError(`No language server can run for ${typed}. Use grep.`)
  const place = locate(text, symbol, query.line)
  if (!place) throw new UsageError(`${typed} does not have the name ${symbol}.`)

  const isDenied = ctx.policy.readDenials(workspace)
  const finding = server.use(async (client) => {
    // A server may not yet have found a new file, or one of another part of the project.
    const flags = [
      '--files-with-matches',
      '--fixed-strings',
      '--word-regexp',
      `--regexp=${symbol.replace(QUALIFIER, '')}`,
    ]
    const others = query.find === 'references' ? await sourcesIn(workspace, project.language, flags, MAX_SHOWN) : []
    const shown = new Map([[path, text]])
    for (const other of others.filter((each) => !isDenied(each)))
      shown.set(other, (await textOnDisk(workspace, other)) ?? '')
    await client.show(shown)
    return client.find(query.find, { path, ...place })
  })
  const found = (await unlessAborted(finding, signal)).filter((each) => !isDenied(each.path))
  const texts = new Map<string, string[] | undefined>()
  const rows: string[] = []
  for (const { path: file, line } of found.slice(0, MAX_PLACES)) {
    // The server is the project's own code, and may name any file.
    const { inside, targetKey } = await fs.resolve(file, { cwd: root })
    if (!texts.has(file) && inside && !isSecretFile(targetKey) && !isDenied(targetKey))
      texts.set(file, (await textOnDisk(workspace, file))?.split('\n'))
    const shown = texts.get(file)?.[line - 1]?.trim().slice(0, MAX_LINE_CHARS).toWellFormed() ?? ''
    rows.push(`${inside ? relative(root, file).replaceAll('\\', '/') : file}:${line}: ${shown}`.trimEnd())
  }
  if (found.length > rows.length) rows.push(`… and ${found.length - rows.length} more`)
  return rows.join('\n') || `${project.program.name} finds none for ${symbol} at line ${place.line}.`
}
