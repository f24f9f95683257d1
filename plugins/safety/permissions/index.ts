import { z } from 'zod'
import {
  afterMove,
  type Agent,
  type Context,
  type Effect,
  GRANT_SCOPES,
  type GrantRule,
  type GrantScope,
  narrowerMode,
  type Permissions,
  type Projection,
  type Restriction,
  rulesAfterMove,
  type ToolExecution,
  type Verdict,
  type Workspace,
} from '#sdk'
import { scratchFolderOf, tempFolderOf } from '#sdk/node'
import { confinementOf } from './confinement.ts'
import { distinct, keyOf } from './grant-rules.ts'
import { placeOf, type Plan, planOf } from './plan.ts'
import { inPrivateTemp } from './private-temp.ts'
import { verdictOn } from './verdict.ts'

export interface SavedRule {
  scope: Exclude<GrantScope, 'once'>
  /** The id of the session, the address of the workspace, or `*` for all folders. */
  owner: string
  key: string
  rule: GrantRule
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
    /** The rules of this session, if one is given, of every workspace and of all folders. */
    'permissions.rules'(input: { sessionId?: string }): SavedRule[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'permissions/changed'(): void
  }
}

export const name = 'permissions'
export const inject = ['host', 'policy', 'sessions', 'sessionOptions', 'sessionProjections', 'storage', 'rpc']

const ALL_FOLDERS = '*'
const OPEN_FOLDER = '.'

const sessionGrants: Projection<'grants'> = {
  key: 'grants',
  // A copied log may be cut before a grant was revoked, so no grant is copied with it.
  onCopy: 'reset',
  init: () => [],
  apply(rules, { type, data }) {
    if (type === 'session/moved') return rulesAfterMove(data, rules)
    if (type === 'permission/grant') return distinct([...rules, ...data.rules])
    return type === 'permission/revoke' ? without(rules, data.key) : rules
  },
}

function without(rules: GrantRule[], key: string): GrantRule[] {
  return rules.filter((rule) => keyOf(rule) !== key)
}

function withPath(rule: GrantRule, from: string, to: string): GrantRule {
  return 'path' in rule && rule.path === from ? { ...rule, path: to } : rule
}

export function apply(ctx: Context): void {
  const { host, policy, sessions, sessionOptions, sessionProjections, rpc } = ctx
  const workspaceGrants = ctx.storage.open<GrantRule[]>('grants')
  sessionProjections.register(sessionGrants)

  // A call runs as it was judged, even if the mode changes in between. Its effects are the same object throughout.
  const judged = new WeakMap<readonly Effect[], Plan>()

  const restrictions = new Set<(agent: Agent) => Restriction>()
  const lenders = new Set<(agent: Agent) => string[]>()
  const conferrers = new Set<(agent: Agent) => GrantRule[]>()
  const lentTo = (agent: Agent): string[] => [...lenders].flatMap((folders) => folders(agent))
  const modeOf = (agent: Agent): Plan['mode'] => boundsOf(agent).mode
  const planFor = async (exec: ToolExecution): Promise<Plan> =>
    judged.get(exec.effects) ?? planOf(exec, modeOf(exec.agent), policy)

  /** Each restriction is asked once: a subagent's asks for all its parent's rights. */
  function boundsOf(agent: Agent): Required<Restriction> {
    const all = [...restrictions].map((restriction) => restriction(agent))
    return {
      mode: all.flatMap(({ mode }) => mode ?? []).reduce(narrowerMode, sessionOptions.of(agent.session).mode),
      readOnly: all.flatMap(({ readOnly = [] }) => readOnly),
      conferredOnly: all.some(({ conferredOnly }) => conferredOnly),
    }
  }

  function grantsOf(agent: Agent): GrantRule[] {
    const { session, workspace } = agent
    return [
      ...[scratchFolderOf(workspace, session.id), ...lentTo(agent)].map((path): GrantRule => ({ kind: 'read', path })),
      { kind: 'write', path: tempFolderOf(workspace, session.id) },
      ...[...conferrers].flatMap((rules) => rules(agent)),
      ...(boundsOf(agent).conferredOnly
        ? []
        : [...sessionProjections.stateOf(session, 'grants'), ...rulesIn(workspace)]),
    ]
  }

  function rulesIn(workspace: Workspace): GrantRule[] {
    return [...(workspaceGrants.get(workspace.address) ?? []), ...rulesForAllFolders(workspace)]
  }

  /** A path means nothing on another machine, but for the open folder. */
  function rulesForAllFolders({ root, origin }: Workspace): GrantRule[] {
    return (workspaceGrants.get(ALL_FOLDERS) ?? [])
      .filter((rule) => !origin || !('path' in rule) || rule.path === OPEN_FOLDER)
      .map((rule) => withPath(rule, OPEN_FOLDER, root))
  }

  async function judge(exec: ToolExecution): Promise<Verdict> {
    const plan = await planOf(exec, modeOf(exec.agent), policy)
    judged.set(exec.effects, plan)
    const verdict = verdictOn(plan.needs, plan.mode, exec.agent.workspace.root, () => grantsOf(exec.agent))
    if (verdict.kind !== 'ask') return verdict
    const { conferredOnly } = boundsOf(exec.agent)
    if (!exec.granted) return conferredOnly ? { ...verdict, rules: [] } : verdict

    // A rule for the tool alone, as one for its plugin's folders and hosts would open them to every command too.
    const rule: GrantRule = { kind: 'tool', name: exec.name }
    const agreed =
      (plan.mode === 'auto' && !conferredOnly) || grantsOf(exec.agent).some((each) => keyOf(each) === keyOf(rule))
    return agreed ? { kind: 'allow' } : { ...verdict, rules: conferredOnly ? [] : [rule] }
  }

  async function onlyReads(exec: ToolExecution): Promise<boolean> {
    const others = exec.effects.filter(({ kind }) => kind !== 'read' && kind !== 'net' && kind !== 'variable')
    if (others.some(({ kind }) => kind !== 'run')) return false
    if (others.length === 0) return true
    const { reach, guarded } = await planFor(exec)
    // The write guard does not hold deleting.
    return reach === 'look' || (reach === 'read' && !guarded)
  }

  function save(owner: string, more: GrantRule[]): void {
    workspaceGrants.set(owner, distinct([...(workspaceGrants.get(owner) ?? []), ...more]))
  }

  function grant(agent: Agent, scope: SavedRule['scope'], rules: GrantRule[]): void {
    if (rules.length === 0) return
    const holder = ctx.bail('permissions/holder', agent)
    if (holder) return grant(holder, scope, rules)
    const { address, root, origin } = agent.workspace
    if (scope === 'session') agent.session.append('permission/grant', { rules })
    else if (scope === 'workspace') save(address, rules)
    else {
      for (const rule of rules.map((each) => withPath(each, root, OPEN_FOLDER)))
        save(origin && 'path' in rule && rule.path !== OPEN_FOLDER ? address : ALL_FOLDERS, [rule])
    }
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
      ...workspaceGrants
        .entries()
        .flatMap(([owner, rules]) => saved(owner === ALL_FOLDERS ? 'everywhere' : 'workspace', owner, rules)),
    ]
  }

  ctx.provide('permissions', {
    judge,
    grant,
    lend: (folders) => (lenders.add(folders), () => void lenders.delete(folders)),
    restrict: (restriction) => (restrictions.add(restriction), () => void restrictions.delete(restriction)),
    confer: (rules) => (conferrers.add(rules), () => void conferrers.delete(rules)),
    rightsOf: (agent) => ({
      ...boundsOf(agent),
      get grants() {
        return grantsOf(agent)
      },
    }),
    rulesIn,
    onlyReads,
    confines: async (call) => (await placeOf(call, modeOf(call.agent))) === 'sandbox',
    guardsWrites: async (call) => (await placeOf(call, modeOf(call.agent))) === 'writes-only',
    async sandboxFor(agent, access) {
      const { mode, readOnly } = boundsOf(agent)
      const plan: Plan = { mode, needs: [], shown: [], reach: mode === 'read-only' ? 'read' : access }
      const places = { kept: readOnly, lent: lentTo(agent) }
      return (await confinementOf({ policy, host }, { agent, effects: [] }, plan, () => grantsOf(agent), places))!
    },
    async confinementOf(call) {
      const exec = call as ToolExecution
      return confinementOf({ policy, host }, exec, await planFor(exec), () => grantsOf(exec.agent), {
        kept: boundsOf(exec.agent).readOnly,
        lent: lentTo(exec.agent),
      })
    },
  } satisfies Permissions)
  ctx.on('folder/moved', (move) => {
    for (const [owner, rules] of workspaceGrants.entries()) {
      if (afterMove(move, owner) === owner) continue
      save(afterMove(move, owner), rulesAfterMove(move, rules))
      workspaceGrants.delete(owner)
    }
    ctx.emit('permissions/changed')
  })
  ctx.on('fs/redirect', (target, agent) => (modeOf(agent) === 'full' ? undefined : inPrivateTemp(target, agent)))
  rpc.method(
    'permissions.revoke',
    z.object({ scope: z.enum(GRANT_SCOPES).exclude(['once']), owner: z.string(), key: z.string() }),
    revoke,
  )
  rpc.state('permissions.rules', z.object({ sessionId: z.string().optional() }), savedRules, (refresh) => [
    ctx.on('permissions/changed', refresh),
    ctx.on('database/changed', refresh),
  ])
}
