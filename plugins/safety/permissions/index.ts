import { z } from 'zod'
import type { Agent, Context, GrantRule, GrantScope, Permissions, Projection, ToolExecution, Verdict } from '#sdk'
import { scratchFolderOf } from '#sdk/node'
import { distinct, keyOf } from './grant-rules.ts'
import { needsOf } from './needs.ts'
import { verdictOn } from './verdict.ts'

export interface SavedRule {
  scope: Exclude<GrantScope, 'once'>
  /** The id of the session, or the path of the workspace. */
  owner: string
  key: string
  rule: GrantRule
}

declare module '#sdk/session-events' {
  interface SessionEventMap {
    'permission/grant': { rules: GrantRule[] }
    'permission/revoke': { key: string }
  }
}

declare module '#sdk/session' {
  interface ProjectionStates {
    grants: GrantRule[]
  }
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'permissions.revoke'(input: Omit<SavedRule, 'rule'>): void
  }
  interface RpcFeeds {
    /** The rules of this session, if one is given, and of every workspace. */
    'permissions.rules'(input: { sessionId?: string }): SavedRule[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'permissions/changed'(): void
  }
}

export const name = 'permissions'
export const inject = ['host', 'sessions', 'sessionOptions', 'sessionProjections', 'storage', 'rpc']

const sessionGrants: Projection<'grants'> = {
  key: 'grants',
  stateVersion: 1,
  init: () => [],
  apply(rules, { type, data }) {
    if (type === 'session/imported') return []
    if (type === 'permission/grant') return distinct([...rules, ...data.rules])
    return type === 'permission/revoke' ? without(rules, data.key) : rules
  },
}

function without(rules: GrantRule[], key: string): GrantRule[] {
  return rules.filter((rule) => keyOf(rule) !== key)
}

export function apply(ctx: Context): void {
  const { host, sessions, sessionOptions, sessionProjections, rpc } = ctx
  const workspaceGrants = ctx.storage.open<GrantRule[]>('grants')
  sessionProjections.register(sessionGrants)

  async function judge(exec: ToolExecution): Promise<Verdict> {
    const { session, workspace } = exec.agent
    const needs = await needsOf(exec)
    return verdictOn(needs, sessionOptions.of(session).mode, workspace.root, () => [
      { kind: 'read', path: scratchFolderOf(host, session.id) },
      ...sessionProjections.stateOf(session, 'grants'),
      ...(workspaceGrants.get(workspace.root) ?? []),
    ])
  }

  function grant({ session, workspace: { root } }: Agent, scope: SavedRule['scope'], rules: GrantRule[]): void {
    if (rules.length === 0) return
    if (scope === 'session') session.append('permission/grant', { rules })
    else workspaceGrants.set(root, distinct([...(workspaceGrants.get(root) ?? []), ...rules]))
    ctx.emit('permissions/changed')
  }

  function revoke({ scope, owner, key }: Omit<SavedRule, 'rule'>): void {
    if (scope === 'session') sessions.open(owner).append('permission/revoke', { key })
    else workspaceGrants.set(owner, without(workspaceGrants.get(owner) ?? [], key))
    ctx.emit('permissions/changed')
  }

  function savedRules({ sessionId }: { sessionId?: string }): SavedRule[] {
    const saved = (scope: SavedRule['scope'], owner: string, rules: GrantRule[]): SavedRule[] =>
      rules.map((rule) => ({ scope, owner, key: keyOf(rule), rule }))
    return [
      ...(sessionId ? saved('session', sessionId, sessionProjections.stateOf(sessions.open(sessionId), 'grants')) : []),
      ...workspaceGrants.entries().flatMap(([root, rules]) => saved('workspace', root, rules)),
    ]
  }

  ctx.provide('permissions', {
    judge,
    grant,
    onlyReads: async ({ effects }) => effects.every(({ kind }) => kind === 'read' || kind === 'net'),
  } satisfies Permissions)
  rpc.method(
    'permissions.revoke',
    z.object({ scope: z.enum(['session', 'workspace']), owner: z.string(), key: z.string() }),
    revoke,
  )
  rpc.state('permissions.rules', z.object({ sessionId: z.string().optional() }), savedRules, (refresh) => [
    ctx.on('permissions/changed', refresh),
    ctx.on('database/changed', refresh),
  ])
}
