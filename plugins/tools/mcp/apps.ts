// MCP Apps: a tool's page, shown as a card, and the calls that the page makes.
import { randomUUID } from 'node:crypto'
import type { CallToolResult } from '@modelcontextprotocol/client'
import { z } from 'zod'
import {
  type Agent,
  BridleError,
  type Card,
  type CardKind,
  type Context,
  type Json,
  type JsonObject,
  MCP_APP_KIND,
  messageOf,
  type Store,
  textOf,
  type ToolExecution,
} from '#sdk'
import type { ServerTool } from './catalog.ts'
import { type Calling, type Definition, toolOf } from './definitions.ts'
import { digest } from './names.ts'
import type { Offers } from './offers.ts'
import type { Server } from './server.ts'

const MAX_PAGE_CHARS = 10_000_000
const MAX_WAITING_CALLS = 8
const LOGGED_CHARS = 2000

const Origin = z.object({ server: z.string(), page: z.string() })

/** Pages are too large for the log. The latest of each is kept here, so that a card opens while its server is off. */
const pagesOf = (ctx: Context): Store<string> => ctx.storage.open('mcp-pages')

export function pageOf(ctx: Context, card: Card): string {
  const { server, page } = Origin.parse(card.data)
  const html = pagesOf(ctx).get(page)
  if (html !== undefined) return html
  throw new BridleError('NO_PAGE', `This App’s page is not on this machine. Call the tool of ${server} again.`)
}

/** A failure here costs the card, and not the tool's result. */
export async function showApp(
  ctx: Context,
  server: Server,
  tool: ServerTool,
  result: CallToolResult,
  { agent, arguments: input, signal }: ToolExecution,
): Promise<void> {
  const cards = ctx.get('cards')
  const uri = tool.page
  if (!cards || !uri) return
  try {
    const [first] = (await server.use((client) => client.readResource({ uri }, { signal }))).contents
    const html = first && ('text' in first ? first.text : Buffer.from(first.blob, 'base64').toString())
    if (!html || html.length > MAX_PAGE_CHARS)
      throw new Error(`Its page is empty, or has more than ${MAX_PAGE_CHARS} characters.`)
    const page = digest(JSON.stringify([server.declared.root, server.name, uri]), 32)
    pagesOf(ctx).set(page, html)
    const data = { server: server.name, page, input, result: result as Json }
    cards.create(agent.session, { title: tool.title ?? tool.name, kind: MCP_APP_KIND, data })
  } catch (error) {
    server.log(`The App of ${tool.name} cannot be shown: ${messageOf(error)}`)
  }
}

/** Answers an App's `tools/call`, which reaches its own server alone and passes the pipeline like the model's. */
export function appCalls(
  calling: Calling,
  serversOf: (agent: Agent) => Promise<Server[]>,
  offers: Offers,
  signal: AbortSignal,
): CardKind['call'] {
  const waiting = new WeakMap<Agent, number>()
  const count = (agent: Agent, change: number): void => void waiting.set(agent, (waiting.get(agent) ?? 0) + change)

  async function call(agent: Agent, server: Server, tool: ServerTool, args: JsonObject): Promise<Json> {
    let answered: { answer: CallToolResult; text: string } | undefined
    const definition: Definition = toolOf(calling, server, tool, (answer, blocks) => {
      answered = { answer, text: textOf(blocks) }
    })
    // The result goes to the page, so the pipeline's limit on text for the model does not apply to it.
    definition.output = { render: () => [{ type: 'text', text: shown() }] }
    const shown = (): string => answered?.text.slice(0, 50_000).toWellFormed().trim() || '(no output)'
    const callId = `app-${randomUUID()}`
    const input = { agent, callId, signal, name: definition.name, arguments: JSON.stringify(args), byUser: true }
    const { content, isError } = await offers.lend(agent, definition, () => calling.ctx.tools.execute(input))
    const text = textOf(content)
    const output = text.slice(0, LOGGED_CHARS).toWellFormed()
    agent.session.append('mcp/app-call', { callId, server: server.name, tool: tool.name, output, isError })
    // What a plugin replaced, say to hide a secret, must not reach the page through the answer behind it.
    if (answered && !isError && text === shown()) return answered.answer as Json
    return { content: [{ type: 'text', text }], isError }
  }

  return async ({ agent, card, name, args }) => {
    const origin = Origin.parse(card.data).server
    const server = (await serversOf(agent)).find((each) => each.name === origin && each.state === 'connected')
    if (!server) throw new BridleError('MCP_DOWN', `The MCP server ${origin} is not connected.`)
    const tool = server.catalog.tools.find((each) => each.name === name && each.callers.includes('app'))
    if (!tool) throw new BridleError('NO_TOOL', `${origin} has no tool "${name}" for its App.`)
    if ((waiting.get(agent) ?? 0) >= MAX_WAITING_CALLS)
      throw new BridleError('TOO_MANY', `${MAX_WAITING_CALLS} calls of Apps are waiting already.`)
    const release = agent.session.hold()
    count(agent, 1)
    return call(agent, server, tool, args).finally(() => {
      count(agent, -1)
      release()
    })
  }
}
