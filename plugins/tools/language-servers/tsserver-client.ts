// The protocol of TypeScript's own server, up to version 6.
import { existsSync } from 'node:fs'
import type { Readable, Writable } from 'node:stream'
import { StreamMessageReader } from 'vscode-jsonrpc/node'
import { z } from 'zod'
import { resolve as resolvePath } from '#sdk/node/paths'
import type { Client } from './client.ts'

const Position = z.object({ line: z.int(), offset: z.int() })
const Diagnostics = z.array(z.object({ start: Position, end: Position, text: z.string(), category: z.string() }))
const Spans = z.array(z.object({ file: z.string(), start: Position }))

interface Response {
  request_seq?: number
  success?: boolean
  message?: string
  body?: unknown
}

export function connectTsserver(from: Readable, to: Writable): Client {
  const waiting = new Map<number | undefined, (response: Response) => void>()
  let [seq, shown] = [0, new Map<string, string>()]
  new StreamMessageReader(from).listen((message) =>
    waiting.get((message as Response).request_seq)?.(message as Response),
  )

  async function ask(command: string, args: object): Promise<unknown> {
    const id = ++seq
    to.write(`${JSON.stringify({ seq: id, type: 'request', command, arguments: args })}\n`)
    const { success, message, body } = await new Promise<Response>((resolve) => waiting.set(id, resolve))
    waiting.delete(id)
    if (!success) throw new Error(message?.split('\n')[0])
    return body
  }

  return {
    async show(texts) {
      const openFiles = [...texts].flatMap(([file, fileContent]) =>
        shown.get(file) === fileContent ? [] : { file, fileContent },
      )
      const closedFiles = [...shown.keys()].filter((file) => !texts.has(file))
      shown = new Map(texts)
      await ask('updateOpen', { openFiles, closedFiles })
    },
    async problems(path) {
      const project = Object(await ask('projectInfo', { file: path, needFileNameList: false }))
      // No tsconfig covers it, so its types would be judged by guessed options. A deleted file is only compared with.
      const isLoose = /inferredProject\d+\*$/.test(project.configFileName) && existsSync(path)
      const kinds = (isLoose ? ['syntactic'] : ['syntactic', 'semantic']).map((kind) =>
        ask(`${kind}DiagnosticsSync`, { file: path }),
      )
      return Diagnostics.parse((await Promise.all(kinds)).flat()).map(({ start, end, text, category }) => ({
        path,
        line: start.line,
        column: start.offset,
        endLine: end.line,
        endColumn: end.offset,
        isError: category === 'error',
        message: text,
      }))
    },
    async find(wanted, { path, line, column }) {
      const found = await ask(wanted, { file: path, line, offset: column })
      return Spans.parse(wanted === 'references' ? Object(found).refs : found).map(({ file, start }) => ({
        path: resolvePath(file),
        line: start.line,
        column: start.offset,
      }))
    },
    // Its own watchers take a second to notice.
    async changedOnDisk(changes) {
      const closedFiles = [...changes].flatMap(([path, type]) => (type === 'deleted' && shown.delete(path) ? path : []))
      if (closedFiles.length > 0) await ask('updateOpen', { closedFiles })
      if ([...changes].some(([path, type]) => type !== 'changed' || !shown.has(path))) await ask('reloadProjects', {})
    },
  }
}
