import { z } from 'zod'
import {
  type Context,
  describeProblem,
  type FileProblem,
  type PolicedCall,
  type Policy,
  type PolicyRule,
  type PolicyStatus,
  type Workspace,
} from '#sdk'
import { isKnownWord } from '#sdk/shared'
import { type Checked, followLinks, isWithin, tempFolderOf, trackYamlFile, type YamlFile } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { type Reach, reachOf } from './command-reach.ts'
import { DeniedPaths } from './denied-paths.ts'
import { AddedRules } from './added-rules.ts'
import { matchesCommand, matchesHost, matchesName } from './name-patterns.ts'
import { pathPattern, type PathTest, within } from './path-patterns.ts'
import { rulesIn } from './rules.ts'

export const name = 'policy'
export const inject = ['host', 'rpc']

const STATUS_POLL_MS = 1000
const LINKABLE = ['settings.yaml', 'policy.yaml', 'patch.yaml', 'presets']

export function apply(ctx: Context): void {
  const { home } = ctx.host
  const file = join(home, 'policy.yaml')
  const currentFile = trackYamlFile(file)
  const deniedPaths = new DeniedPaths()
  const added = new AddedRules()
  let parsed: { from: YamlFile; rules: Checked<PolicyRule[]> } | undefined

  function status(): PolicyStatus {
    const from = currentFile()
    if (parsed?.from !== from) parsed = { from, rules: rulesIn(from) }
    const { rules } = parsed
    return rules.ok ? { file, rules: rules.value, problems: [] } : { file, rules: [], problems: rules.problems }
  }

  /** Another machine knows where a path leads only once it has been asked. */
  async function learnLinks(workspace: Workspace): Promise<void> {
    const asked = [join(workspace.root, '.bridle'), ...ownPaths(workspace)]
    const { root, userHome } = workspace
    for (const pattern of [...patternsOf('read', workspace), ...patternsOf('write', workspace)])
      pathPattern(pattern, { root, userHome, realPathOf: (path) => (asked.push(path), path) })
    await followLinks(workspace, asked)
  }

  /** What the rule objects to, if anything. */
  function breach({ kind, pattern }: PolicyRule, reach: Reach, exec: PolicedCall): string | undefined {
    if (kind === 'tool') return matchesName(pattern, exec.name) ? `the tool ${exec.name}` : undefined
    if (kind === 'host')
      return reach.hosts.filter((host) => matchesHost(pattern, host)).map((host) => `reaching ${host}`)[0]
    if (kind === 'command') {
      const matched = reach.commands.filter((words) => matchesCommand(pattern, words))
      const certain = matched.find((words) => words.every(isKnownWord))
      if (certain) return `running \`${certain.join(' ')}\``
      return matched.length > 0
        ? 'a command that cannot be checked until it runs; write it out in plain words'
        : undefined
    }
    const paths = kind === 'read' ? reach.reads : reach.writes
    const path = paths.length > 0 && paths.find(pathPattern(pattern, exec.agent.workspace))
    return path ? `${kind === 'read' ? 'reading' : 'writing'} ${path}` : undefined
  }

  async function check(exec: PolicedCall): Promise<string | undefined> {
    const { problems } = status()
    if (problems.length > 0) return describeInvalid(problems)
    await added.learn(exec.agent.workspace)

    const reach = await reachOfCall(exec)
    if (exec.agent.workspace.origin && reach.reads.length + reach.writes.length > 0)
      await learnLinks(exec.agent.workspace)
    const protections = reach.writes.length > 0 ? ownFiles(exec.agent.workspace) : []
    const { id, workspace } = exec.agent
    const isTemporary = (path: string): boolean => id !== undefined && isWithin(tempFolderOf(workspace, id), path)
    const own = reach.writes.find((path) => !isTemporary(path) && protections.some((covers) => covers(path)))
    if (own) return `${own} is one of Bridle's own files, which the agent can never write. Ask the user to change it.`

    for (const rule of rulesOf(workspace)) {
      const what = breach(rule, reach, exec)
      if (what)
        return `${rule.file ?? 'policy.yaml'} denies ${what} (${rule.kind}: ${rule.pattern}).${rule.reason ? ` ${rule.reason}` : ''}`
    }
    return undefined
  }

  async function reasonToAsk(exec: PolicedCall): Promise<string | undefined> {
    const rules = added.of(exec.agent.workspace).filter(({ asks }) => asks)
    if (rules.length === 0) return undefined
    const reach = await reachOfCall(exec)
    const rule = rules.find((each) => breach(each, reach, exec))
    return rule && `${rule.file} has a rule that asks first: ${rule.reason ?? rule.pattern}`
  }

  function readDenials(workspace: Workspace): PathTest {
    const { problems } = status()
    const tests = patternsOf('read', workspace).map((pattern) => pathPattern(pattern, workspace))
    return (path) => problems.length > 0 || tests.some((covers) => covers(path))
  }

  const rulesOf = (workspace?: Workspace): PolicyRule[] => [
    ...status().rules,
    ...added.of(workspace).filter(({ asks }) => !asks),
  ]

  function patternsOf(kind: PolicyRule['kind'], workspace?: Workspace): string[] {
    return rulesOf(workspace).flatMap((rule) => (rule.kind === kind ? [rule.pattern] : []))
  }

  function deniesHost(host: string, workspace?: Workspace): boolean {
    return status().problems.length > 0 || patternsOf('host', workspace).some((pattern) => matchesHost(pattern, host))
  }

  async function limitsIn(workspace: Workspace): ReturnType<Policy['limitsIn']> {
    const { root, bridleHome, realPathOf } = workspace
    await added.learn(workspace)
    if (workspace.origin) await learnLinks(workspace)
    const own = ownPaths(workspace).map((path) => realPathOf(path))
    return {
      hidden: await deniedPaths.matching(patternsOf('read', workspace), workspace),
      readOnly: [
        join(root, '.bridle'),
        ...own.filter(
          (path) => path === bridleHome || (!isWithin(bridleHome, path) && !isWithin(join(root, '.bridle'), path)),
        ),
        ...(await deniedPaths.matching(patternsOf('write', workspace), workspace)),
      ],
      deniesHost: patternsOf('host', workspace).length > 0 ? (host) => deniesHost(host, workspace) : undefined,
    }
  }

  function fault(): string | undefined {
    const { problems } = status()
    return problems.length > 0 ? describeInvalid(problems) : undefined
  }

  const limitsProcesses = (workspace: Workspace): boolean =>
    rulesOf(workspace).some(({ kind }) => kind !== 'command' && kind !== 'tool')

  ctx.provide('policy', {
    check,
    reasonToAsk,
    fault,
    readDenials,
    limitsProcesses,
    deniesHost,
    limitsIn,
    narrow: (source) => added.add(source),
    learn: (workspace) => added.learn(workspace),
  })
  ctx.on('setup/changed', () => added.outdate())
  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    if (step === 1) added.outdate()
    await added.learn(agent.workspace)
    return next()
  })

  ctx.rpc.state('policy.status', z.object({}), status, (refresh) => {
    const timer = setInterval(refresh, STATUS_POLL_MS)
    return () => clearInterval(timer)
  })

  ctx.on('doctor/check', (report) => {
    const { rules, problems } = status()
    if (problems.length > 0) report({ topic: 'Policy', status: 'error', detail: describeInvalid(problems) })
    else
      report({
        topic: 'Policy',
        status: 'ok',
        detail: `${rules.length} ${rules.length === 1 ? 'rule' : 'rules'} in ${file}`,
      })
  })
}

function ownPaths({ root, bridleHome }: Workspace): string[] {
  return [bridleHome, ...LINKABLE.map((each) => join(bridleHome, each)), join(root, '.bridle', 'settings.yaml')]
}

/** People keep these files elsewhere and link to them, so each is also protected where it really is. */
function ownFiles(workspace: Workspace): PathTest[] {
  return [pathPattern('.bridle', workspace), ...ownPaths(workspace).map((path) => within(path, workspace))]
}

function describeInvalid(problems: FileProblem[]): string {
  return `Every tool call is denied until the user fixes the policy. ${problems.slice(0, 3).map(describeProblem).join('\n')}`
}

async function reachOfCall({ effects, agent }: PolicedCall): Promise<Reach> {
  const reach: Reach = { commands: [], reads: [], writes: [], hosts: [] }
  for (const effect of effects) {
    if (effect.kind === 'net') reach.hosts.push(effect.host)
    if (effect.kind === 'read') reach.reads.push(effect.path, effect.requested ?? effect.path)
    if (effect.kind === 'write') reach.writes.push(effect.path, effect.requested ?? effect.path)
    if (effect.kind === 'run') {
      const { commands, reads, writes, hosts } = await reachOf(effect.command, effect.cwd, agent.workspace)
      reach.commands.push(...commands)
      reach.reads.push(...reads)
      reach.writes.push(...writes)
      reach.hosts.push(...hosts)
    }
  }
  return reach
}
