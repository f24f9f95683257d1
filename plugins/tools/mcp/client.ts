// What Bridle offers a server, and how it answers what the server asks.
import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Client, type jsonSchemaValidator } from '@modelcontextprotocol/client'
import type { Context, ToolExecution } from '#sdk'
import { fillIn, type Form } from './elicitation.ts'

const APPS = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } }

/** A server's schemas are never compiled or run in the kernel. */
const UNCHECKED: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
}

interface Served {
  name: string
  /** One of its lists has changed. */
  reread(this: void): void
  log(line: string): void
  roots(): string[]
  /** The latest call that is under way. */
  caller(): ToolExecution<unknown> | undefined
}

export function createClient(ctx: Context, server: Served): Client {
  const onChange = { autoRefresh: false, debounceMs: 0, onChanged: server.reread }
  const client = new Client(
    { name: 'Bridle', version: ctx.host.version },
    {
      capabilities: { extensions: APPS, roots: { listChanged: true }, elicitation: { form: {} } },
      jsonSchemaValidator: UNCHECKED,
      versionNegotiation: { mode: 'auto' },
      listChanged: { tools: onChange, prompts: onChange, resources: onChange },
    },
  )
  // Some servers send these without having said that they would.
  for (const list of ['tools', 'prompts', 'resources'] as const)
    client.setNotificationHandler(`notifications/${list}/list_changed`, server.reread)
  client.setRequestHandler('roots/list', () => ({
    roots: server.roots().map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) })),
  }))
  // Nothing says which call a form belongs to, so it goes to the latest. Outside a call, nobody is there to ask.
  client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) => {
    const caller = server.caller()
    if (!caller) return { action: 'decline' }
    const signal = AbortSignal.any([caller.signal, mcpReq.signal])
    return fillIn(ctx, server.name, params as Form, { agent: caller.agent, signal })
  })
  client.setNotificationHandler('notifications/message', ({ params: { level, data } }) =>
    server.log(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
  )
  return client
}
