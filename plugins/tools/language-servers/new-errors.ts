// Which errors an agent's edits brought: those that a server finds in the new texts, and not in the old.
import type { Context, Workspace } from '#sdk'
import type { Client, Problem } from './client.ts'
import type { Server } from './server.ts'
import { textOnDisk } from './sources.ts'
import { usersOf } from './users.ts'

const MAX_CHANGED = 30

async function errorsIn(client: Client, texts: Map<string, string>): Promise<Problem[]> {
  await client.show(texts)
  const found: Problem[] = []
  for (const path of texts.keys()) found.push(...(await client.problems(path)).filter(({ isError }) => isError))
  return found
}

/** An error that has only moved is not new. Of several with the same words, those on new lines are. */
export function newAmong(
  old: Problem[],
  now: Problem[],
  lineOf: (problem: Problem, isOld: boolean) => string,
): Problem[] {
  let [unmatched, fresh] = [old, now]
  for (const byLine of [true, false]) {
    const keyOf = (problem: Problem, isOld: boolean): string =>
      [problem.path, problem.message, byLine && lineOf(problem, isOld)].join('\0')
    const waiting = new Map<string, Problem[]>()
    for (const problem of unmatched) {
      const key = keyOf(problem, true)
      if (!waiting.get(key)?.push(problem)) waiting.set(key, [problem])
    }
    fresh = fresh.filter((problem) => !waiting.get(keyOf(problem, false))?.pop())
    unmatched = [...waiting.values()].flat()
  }
  return fresh
}

/** `changes` gives the blob of what each file held, or nothing for a new one. */
export function newErrors(
  ctx: Context,
  workspace: Workspace,
  server: Server,
  changes: [path: string, blob: string | undefined][],
  signal: AbortSignal,
): Promise<Problem[]> {
  return server.use(async (client) => {
    if (signal.aborted) return []
    const [before, after] = [new Map<string, string>(), new Map<string, string>()]
    for (const [path, blob] of changes.slice(0, MAX_CHANGED)) {
      const text = await textOnDisk(workspace, path)
      if (text !== undefined) after.set(path, text)
      before.set(path, blob ? await workspace.fs.decodeText(await ctx.get('checkpoints')!.content(blob), path) : '')
    }
    const isDenied = ctx.policy.readDenials(workspace)
    for (const path of await usersOf(workspace, server.project.language, before, after)) {
      const text = isDenied(path) ? undefined : await textOnDisk(workspace, path)
      if (text !== undefined) for (const texts of [before, after]) texts.set(path, text)
    }
    const now = await errorsIn(client, after)
    if (now.length === 0 || signal.aborted) return []
    const old = await errorsIn(client, before)
    const lines = [after, before].map((texts) => new Map([...texts].map(([path, text]) => [path, text.split('\n')])))
    return newAmong(old, now, ({ path, line }, isOld) => lines[Number(isOld)]!.get(path)?.[line - 1]?.trim() ?? '')
  })
}
