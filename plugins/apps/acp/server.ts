import { Console } from 'node:console'
import { realpath } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { codeOf, messageOf, type SessionChoices, type SessionSummary, UsageError } from '#sdk'
import { checkSetUp, findSession, type Link, listSessions, note, onStopSignal, type WithLink } from '#sdk/front-end'
import { translate } from '#sdk/shared/labels'
import { EditorSession } from './session.ts'

const INTERNAL_ERROR = -32_603
const INVALID_PARAMS = -32_602
const CALLERS_FAULTS = ['USAGE', 'BAD_INPUT', 'EMPTY_MESSAGE', 'UNSUPPORTED_FILE', 'TOO_LARGE']

const INTRODUCTION: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentCapabilities: {
    loadSession: true,
    mcpCapabilities: { http: true, sse: true },
    promptCapabilities: { image: true, embeddedContext: true },
    sessionCapabilities: { list: {}, close: {} },
  },
  authMethods: [],
}

export async function serveEditor({ model, preset, mode }: SessionChoices, withLink: WithLink): Promise<void> {
  // A trusted plugin that logs must not write into the protocol.
  globalThis.console = new Console(process.stderr)

  await withLink(async (link) => {
    const sessions = new Map<string, EditorSession>()
    const stream = acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream)
    const connection = createAgent(link, sessions, { model, preset, mode }).connect(stream)
    onStopSignal(() => connection.close())
    await Promise.race([connection.closed, link.broken])
    await Promise.all([...sessions.values()].map((session) => session.close()))
  })
}

/** The SDK would word any other error as "Internal error", which is all that an editor shows. */
function explained<Context, Reply>(handle: (context: Context) => Promise<Reply>): (context: Context) => Promise<Reply> {
  return (context) =>
    handle(context).catch((error: unknown) => {
      if (error instanceof acp.RequestError) throw error
      const code = codeOf(error)
      const isCallers = CALLERS_FAULTS.includes(code ?? '')
      throw new acp.RequestError(isCallers ? INVALID_PARAMS : INTERNAL_ERROR, translate(messageOf(error)), { code })
    })
}

function createAgent(link: Link, sessions: Map<string, EditorSession>, choices: SessionChoices): acp.AgentApp {
  let hasForms = false
  const lendings = new Map<string, () => void>()

  function opened(sessionId: string): EditorSession {
    const session = sessions.get(sessionId)
    if (!session) throw acp.RequestError.sessionNotFound(sessionId)
    return session
  }

  async function workspaceAt(cwd: string): Promise<string> {
    if (!isAbsolute(cwd)) throw new UsageError(`cwd must be an absolute path, and ${cwd} is not.`)
    return link.call('workspaces.open', { path: cwd })
  }

  async function open(
    summary: SessionSummary,
    client: acp.AgentContext,
    warnings: string[],
    servers: acp.McpServer[],
  ): Promise<acp.SessionModeState> {
    await sessions.get(summary.id)?.close()
    lendings.get(summary.id)?.()
    const lent = { sessionId: summary.id, servers: entriesOf(servers) }
    const refused = (error: unknown): void => note(`Warning: ${messageOf(error)}`)
    if (servers.length > 0)
      lendings.set(
        summary.id,
        link.watch('mcp.lend', lent, () => {}, refused),
      )
    const session = new EditorSession(link, { client, hasForms }, summary, warnings)
    sessions.set(summary.id, session)
    for (const warning of warnings) note(`Warning: ${warning}`)
    return session.open()
  }

  return acp
    .agent({ name: 'bridle' })
    .onRequest('initialize', ({ params }) => {
      hasForms = Boolean(params.clientCapabilities?.elicitation?.form)
      return { ...INTRODUCTION, agentInfo: { name: 'bridle', title: 'Bridle', version: link.version } }
    })
    .onRequest(
      'session/new',
      explained(async ({ params, client }) => {
        const cwd = await workspaceAt(params.cwd)
        const warnings = await checkSetUp(link, cwd, choices)
        const summary = await link.call('sessions.create', { cwd, choices })
        return { sessionId: summary.id, modes: await open(summary, client, warnings, params.mcpServers) }
      }),
    )
    .onRequest(
      'session/load',
      explained(async ({ params, client }) => {
        const summary = await findSession(link, params.sessionId)
        if (!summary) throw acp.RequestError.sessionNotFound(params.sessionId)
        const cwd = await workspaceAt(params.cwd)
        if (cwd !== summary.cwd) throw new UsageError(`Session ${summary.id} works in ${summary.cwd}, not in ${cwd}.`)
        const warnings = await checkSetUp(link, cwd, {})
        return { modes: await open(summary, client, warnings, params.mcpServers) }
      }),
    )
    .onRequest(
      'session/list',
      explained(async ({ params: { cwd } }) => {
        const rows = await listSessions(link, cwd ? await realpath(cwd).catch(() => cwd) : undefined)
        return {
          sessions: rows.map((row) => ({
            sessionId: row.id,
            cwd: row.cwd,
            title: row.title || undefined,
            updatedAt: new Date(row.updatedAt).toISOString(),
          })),
        }
      }),
    )
    .onRequest(
      'session/close',
      explained(async ({ params }) => {
        await opened(params.sessionId).close()
        sessions.delete(params.sessionId)
      }),
    )
    .onRequest(
      'session/set_mode',
      explained(async ({ params }) => opened(params.sessionId).setMode(params.modeId)),
    )
    .onRequest(
      'session/prompt',
      explained(async ({ params }) => ({ stopReason: await opened(params.sessionId).prompt(params.prompt) })),
    )
    .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel())
}

/** As they would stand in the settings. */
function entriesOf(servers: acp.McpServer[]): Record<string, object> {
  const byName = (pairs: { name: string; value: string }[]): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]))
  return Object.fromEntries(
    servers.map((server) => {
      if ('command' in server)
        return [server.name, { command: server.command, args: server.args, env: byName(server.env) }]
      return [
        server.name,
        'url' in server ? { type: server.type, url: server.url, headers: byName(server.headers) } : {},
      ]
    }),
  )
}
