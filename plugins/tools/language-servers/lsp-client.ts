// The Language Server Protocol, version 3.17, with diagnostics on request.
import { basename, extname } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { createMessageConnection, ResponseError } from 'vscode-jsonrpc/node'
import { z } from 'zod'
import type { Client, Place } from './client.ts'
import type { Project } from './programs.ts'

const Position = z.object({ line: z.int(), character: z.int() })
const Range = z.object({ start: Position, end: Position })
const Report = z.object({
  items: z.array(
    z.object({ range: Range, severity: z.int().default(1), message: z.string(), code: z.unknown().optional() }),
  ),
})
const Location = z.object({ uri: z.string(), range: Range })

const CHANGE_TYPES = { created: 1, changed: 2, deleted: 3 }
/** The server was overtaken by a change, and asks for the request again. */
const AGAIN = [-32801, -32802]
const MAX_TRIES = 5
/** TypeScript's lower codes are those of syntax. */
const FIRST_TYPE_ERROR = 2000

const CAPABILITIES = {
  textDocument: { diagnostic: { dynamicRegistration: true }, definition: {}, references: {} },
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
}

const uriOf = (path: string): string => pathToFileURL(path).href

export async function connectLsp(
  { language, folder, program }: Project,
  from: Readable,
  to: Writable,
): Promise<Client> {
  const connection = createMessageConnection(from, to)
  const shown = new Map<string, string>()
  let version = 0
  connection.onRequest('workspace/configuration', ({ items }: { items: { section?: string }[] }) =>
    items.map(({ section = '' }) => program.settings?.[section] ?? program.options ?? null),
  )
  // Bridle applies no edit, and needs no registration.
  connection.onRequest((method) => (method === 'workspace/applyEdit' ? { applied: false } : null))
  connection.listen()

  async function ask(method: string, params: object, tries = 1): Promise<unknown> {
    try {
      return await connection.sendRequest(method, params)
    } catch (error) {
      if (error instanceof ResponseError && AGAIN.includes(error.code) && tries < MAX_TRIES)
        return ask(method, params, tries + 1)
      throw error
    }
  }

  /** No tsconfig covers it, so its types would be judged by guessed options. */
  async function isLoose(path: string): Promise<boolean> {
    if (language.name !== 'TypeScript') return false
    const project = await ask('custom/projectInfo', { textDocument: { uri: uriOf(path) } }).catch(() => undefined)
    return Object(project).configFilePath === ''
  }

  await ask('initialize', {
    // Bridle's process is not in sight from the sandbox.
    processId: null,
    rootUri: uriOf(folder),
    workspaceFolders: [{ uri: uriOf(folder), name: basename(folder) }],
    initializationOptions: program.options,
    capabilities: CAPABILITIES,
  })
  await connection.sendNotification('initialized', {})

  return {
    async show(texts) {
      const tell = (what: string, path: string, more: object, contentChanges?: object[]): Promise<void> =>
        connection.sendNotification(`textDocument/${what}`, {
          textDocument: { uri: uriOf(path), ...more },
          contentChanges,
        })
      for (const [path, text] of texts) {
        const old = shown.get(path)
        if (old === text) continue
        shown.set(path, text)
        version++
        await (old !== undefined
          ? tell('didChange', path, { version }, [{ text }])
          : tell('didOpen', path, { version, text, languageId: language.ids[extname(path)] }))
      }
      for (const path of shown.keys()) if (!texts.has(path) && shown.delete(path)) await tell('didClose', path, {})
    },
    async problems(path) {
      const { items } = Report.parse(await ask('textDocument/diagnostic', { textDocument: { uri: uriOf(path) } }))
      const onlySyntax = items.length > 0 && (await isLoose(path))
      return items
        .filter(({ severity, code }) => severity <= 2 && (!onlySyntax || Number(code) < FIRST_TYPE_ERROR))
        .map(({ range: { start, end }, severity, message }) => ({
          path,
          line: start.line + 1,
          column: start.character + 1,
          endLine: end.line + 1,
          endColumn: end.character + 1,
          isError: severity === 1,
          message,
        }))
    },
    async find(wanted, { path, line, column }) {
      const found = await ask(`textDocument/${wanted}`, {
        textDocument: { uri: uriOf(path) },
        position: { line: line - 1, character: column - 1 },
        context: { includeDeclaration: true },
      })
      return z
        .array(Location)
        .parse([found ?? []].flat())
        .map(({ uri, range: { start } }): Place => ({
          path: uri.startsWith('file:') ? fileURLToPath(uri) : uri,
          line: start.line + 1,
          column: start.character + 1,
        }))
    },
    changedOnDisk: (changes) =>
      connection.sendNotification('workspace/didChangeWatchedFiles', {
        changes: [...changes].map(([path, type]) => ({ uri: uriOf(path), type: CHANGE_TYPES[type] })),
      }),
  }
}
