import { BridleError, type GitStatus, MAX_COMMIT_MESSAGE_CHARS, type Workspace } from '#sdk'
import { readGit } from '#sdk/node'
import { assertOnBranch, countCommits, readGitConfig, readRefs, readRemotes } from '#sdk/node/git-refs'
import { clip } from '#sdk/shared'
import { type Comparison, type HostKind, isPublicHost, kindOf, parseRemote, type Project } from './hosts.ts'
import { runProgram } from './program.ts'

export interface Proposal extends Comparison {
  kind?: HostKind
  /** The remote lacks the branch, or some of its commits. */
  unpushed: boolean
  hasGh: boolean
  title: string
  body: string
}

const USUAL_BASES = ['main', 'master', 'develop', 'trunk']
const MAX_COMMITS = 50
const PROBE_MS = 10_000

export async function propose(workspace: Workspace, status: GitStatus): Promise<Proposal> {
  assertOnBranch(status)
  const { branch } = status
  const [remotes, config, refs] = await Promise.all([
    readRemotes(workspace),
    readGitConfig(workspace, String.raw`^branch\.|^remote\.pushdefault$`),
    readRefs(workspace, ['refname', 'symref'], ['refs/remotes/']).then((rows) => new Map(rows as [string, string][])),
  ])
  const configured = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`]
  const candidates = [...configured.map((key) => config.get(key) ?? ''), 'origin', ...remotes.keys()]
  const known = candidates.filter((each) => remotes.has(each))
  const remote = known.find((each) => refs.has(`refs/remotes/${each}/${branch}`)) ?? known[0]
  if (!remote) throw new BridleError('NO_REMOTE', 'This repository has no remote. Push the branch to add one.')
  const project = await projectOf(workspace, remote, remotes.get(remote)!)
  if (!project)
    throw new BridleError('NO_HOST', `The remote ${remote} is not on a web host, so it has no pull requests.`)
  const upstream = remotes.has('upstream')
    ? await projectOf(workspace, 'upstream', remotes.get('upstream')!)
    : undefined
  const parent = upstream?.origin === project.origin && upstream.path !== project.path ? upstream : undefined

  const prefix = `refs/remotes/${parent ? 'upstream' : remote}/`
  const base =
    refs.get(`${prefix}HEAD`)?.slice(prefix.length) || (USUAL_BASES.find((each) => refs.has(prefix + each)) ?? 'main')
  const published = `refs/remotes/${remote}/${branch}`
  const kind = kindOf(project)
  const [unpushed, hasGh, words] = await Promise.all([
    !refs.has(published) || countCommits(workspace, [`${published}..HEAD`]).then(Boolean),
    (kind ?? 'GitHub') === 'GitHub' && probe(workspace, ['gh', '--version']).then(Boolean),
    wordsOf(workspace, branch, refs.has(prefix + base) ? [`${prefix}${base}..HEAD`] : ['-1', 'HEAD']),
  ])
  return { project, parent, branch, base, kind, unpushed, hasGh, ...words }
}

async function probe(workspace: Workspace, argv: string[]): Promise<string | undefined> {
  const { code, output } = await runProgram(workspace, argv, AbortSignal.timeout(PROBE_MS))
  return code === 0 ? output : undefined
}

/** The address may be a short form of git's `insteadOf`, and its host an alias of ssh's. */
async function projectOf(workspace: Workspace, remote: string, written: string): Promise<Project | undefined> {
  let found = parseRemote(written)
  if (!found || !kindOf(found))
    found = parseRemote((await readGit(workspace, 'ls-remote', ['--', remote])).trim()) ?? found
  if (!found) return undefined
  const { origin, path, sshHost } = found
  if (!sshHost || isPublicHost(sshHost)) return { origin, path }
  const real = /^hostname (\S+)/m.exec((await probe(workspace, ['ssh', '-G', '--', sshHost])) ?? '')?.[1]
  return { origin: real && isPublicHost(real) ? parseRemote(`${real}:${path}`)!.origin : origin, path }
}

/** A lone commit gives its own message. Several give the branch's name and a list. */
async function wordsOf(
  workspace: Workspace,
  branch: string,
  range: string[],
): Promise<Pick<Proposal, 'title' | 'body'>> {
  const args = ['-z', `-${MAX_COMMITS + 1}`, '--no-merges', '--encoding=UTF-8', '--format=%s%n%b', ...range, '--']
  const messages = (await readGit(workspace, 'log', args))
    .split('\0')
    .slice(0, -1)
    .map((each) => each.split('\n'))
  const subjects = messages.map(([subject], index) => `- ${index < MAX_COMMITS ? subject : '…'}`).toReversed()
  const [title = '', ...body] = messages.length === 1 ? messages[0]! : [branch.replaceAll(/[-_]/g, ' '), ...subjects]
  return { title: clip(title, 255), body: clip(body.join('\n').trim(), MAX_COMMIT_MESSAGE_CHARS - 1) }
}
