// Which errors an agent's edits brought: those that a server finds in the new texts, and not in the old.
import type { Context, Workspace } from '#sdk'
import type { Client, Problem } from './client.ts'
import type { Server } from './server.ts'
import { textOnDisk } from './sources.ts'
import { moduleOf, usersOf } from './users.ts'

const MAX_CHANGED = 30
const IMPORTS = /\b(import|from|require)\b/

/** A server may refuse a file, as gopls does one of a module that is not downloaded. It throws if all are refused. */
async function errorsIn(
  client: Client,
  texts: Map<string, string>,
): Promise<{ errors: Problem[]; refused: Map<string, unknown> }> {
  await client.show(texts)
  const found: Problem[][] = []
  const refused = new Map<string, unknown>()
  for (const path of texts.keys())
    found.push(await client.problems(path).catch((error: unknown) => (refused.set(path, error), [])))
  if (texts.size > 0 && refused.size === texts.size) throw [...refused.values()][0]
  return { errors: found.flat().filter(({ isError }) => isError), refused }
}

/** An error that has only moved is not new. Of several with the same words, those on new lines are. */
export function newAmong(
  old: Problem[],
  now: Problem[],
  lineOf: (problem: Problem, isOld: boolean) => string,
  fileOf = (path: string): string => path,
): Problem[] {
  let [unmatched, fresh] = [old, now]
  for (const byLine of [true, false]) {
    const keyOf = (problem: Problem, isOld: boolean): string =>
      [fileOf(problem.path), problem.message, byLine && lineOf(problem, isOld)].join('\0')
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

/** `changes` gives the blob of what each file held, or nothing for a new one. Some of them may be left `unchecked`. */
export function newErrors(
  ctx: Context,
  workspace: Workspace,
  server: Server,
  changes: [path: string, blob: string | undefined][],
  signal: AbortSignal,
): Promise<{ errors: Problem[]; unchecked: number }> {
  return server.use(async (client) => {
    if (signal.aborted) return { errors: [], unchecked: 0 }
    const [before, after] = [new Map<string, string>(), new Map<string, string>()]
    const [created, deleted] = [new Set<string>(), new Set<string>()]
    const sourcesFirst = changes.toSorted(([a], [b]) => Number(server.isSource(b)) - Number(server.isSource(a)))
    for (const [path, blob] of sourcesFirst.slice(0, MAX_CHANGED)) {
      const text = await textOnDisk(workspace, path)
      if (text !== undefined) after.set(path, text)
      if (text === undefined) deleted.add(path)
      else if (!blob) created.add(path)
      before.set(path, blob ? await workspace.fs.decodeText(await ctx.get('checkpoints')!.content(blob), path) : '')
    }
    const isDenied = ctx.policy.readDenials(workspace)
    for (const path of await usersOf(workspace, server.project, before, after)) {
      const text = isDenied(path) ? undefined : await textOnDisk(workspace, path)
      if (text !== undefined) for (const texts of [before, after]) texts.set(path, text)
    }
    const now = await errorsIn(client, after)
    const unchecked = sourcesFirst.filter(
      ([path], index) => server.isSource(path) && (index >= MAX_CHANGED || now.refused.has(path)),
    ).length
    if (now.errors.length === 0 || signal.aborted) return { errors: [], unchecked }

    const old = await errorsIn(client, before)
    const lines = [after, before].map((texts) => new Map([...texts].map(([path, text]) => [path, text.split('\n')])))
    const lineOf = ({ path, line }: Problem, isOld: boolean): string =>
      lines[Number(isOld)]!.get(path)?.[line - 1]?.trim() ?? ''
    // Some servers look for a module on the disk alone, and so miss a deleted one among the old texts too.
    const gone = [...deleted].map((path) => moduleOf(path, ''))
    const missesDeleted = (problem: Problem): boolean =>
      IMPORTS.test(lineOf(problem, true)) &&
      problem.message.split(/[\s"'/.]/).some((word) => gone.includes(word) && lineOf(problem, true).includes(word))
    const errors = newAmong(
      old.errors.filter((problem) => !missesDeleted(problem)),
      now.errors.filter(({ path }) => !old.refused.has(path) || created.has(path)),
      lineOf,
      // A renamed file takes its errors along.
      (path) => (created.has(path) || deleted.has(path) ? '' : path),
    )
    return { errors, unchecked }
  })
}
