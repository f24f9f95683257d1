// Runs a goal's check as a command of the session: in the sandbox, under its policy, and undone with its turn.
import { randomUUID } from 'node:crypto'
import { type Agent, type Context, textOf, type Workspace } from '#sdk'
import type { Check, Goal } from './state.ts'

const TIMEOUT_MS = 600_000
const MAX_TOUCHED = 20
const TEST_FILE =
  /(^|\/)(tests?|specs?|e2e|__(tests|snapshots|mocks)__|testdata|fixtures)\/|(^|[/._-])(tests?|spec)[._-][^/]*$|Tests?\.\w+$/
const SETS_UP_CHECKS =
  /(^|\/)(package\.json|[Mm]akefile|justfile|conftest\.py|pyproject\.toml|(pytest|tox|mypy)\.ini|setup\.cfg|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|tsconfig[^/]*\.json|[^/]+\.config\.[^/]+|\.[\w-]+(rc|ignore)(\.\w+)?)$/

/** The words of a command, and those of the package.json scripts that it leads to. */
async function wordsOf(command: string, { fs, root, shell }: Workspace): Promise<Set<string>> {
  const scripts: Record<string, unknown> = await fs
    .resolve('package.json', { cwd: root })
    .then(async (target) => ({ ...JSON.parse(await fs.readText(target)).scripts }))
    .catch(() => ({}))
  const words = new Set((await shell.parse(command)).commands.flat())
  for (const word of words) {
    for (const script of ['pre', '', 'post'].map((when) => scripts[when + word]))
      if (typeof script === 'string') for (const more of (await shell.parse(script)).commands.flat()) words.add(more)
  }
  return words
}

async function touchedBy(ctx: Context, { session, workspace }: Agent, goal: Goal): Promise<string[]> {
  const plain = (path: string): string => path.replaceAll('\\', '/').replace(/^\.\//, '')
  const named = new Set([...(await wordsOf(goal.check!, workspace))].map(plain))
  const changed = ctx.get('checkpoints')?.changedPaths(session, { since: goal.since }) ?? []
  const touched = changed
    .map(plain)
    .filter((path) => !/(^|\/)(\.git|__pycache__|\.pytest_cache)(\/|$)/.test(path))
    .filter((path) => named.has(path) || TEST_FILE.test(path) || SETS_UP_CHECKS.test(path))
  const more = touched.length - MAX_TOUCHED
  return more > 0 ? [...touched.slice(0, MAX_TOUCHED), `… (+${more})`] : touched
}

/** One that is `refused` did not run. */
export async function runCheck(
  ctx: Context,
  agent: Agent,
  goal: Goal,
  sandboxed: boolean,
  signal: AbortSignal,
): Promise<{ check: Check; refused: boolean }> {
  agent.session.append('goal/checking', {})
  const touched = await touchedBy(ctx, agent, goal)
  const { content, isError, meta } = await ctx.tools.execute({
    agent,
    signal,
    callId: `goal-${randomUUID()}`,
    byUser: true,
    sandboxed,
    name: 'bash',
    arguments: JSON.stringify({ command: goal.check, timeoutMs: TIMEOUT_MS }),
  })
  signal.throwIfAborted()
  const passed = !isError && meta?.exitCode === 0
  return {
    check: { passed, output: textOf(content), touched, ...(!passed && meta?.blocked === true && { blocked: true }) },
    refused: meta?.denied === true,
  }
}
