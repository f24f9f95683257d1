// What a session changed, arranged for review.
import { type FileState, type Session, type SessionEventMap, textOf, type TurnChanges } from '#sdk'
import { foldTypes } from '#sdk/shared'

/** What one turn did to one file. */
export type Step = TurnChanges['files'][number] & { turn: number }

export interface ChangedFile {
  path: string
  change: 'added' | 'modified' | 'deleted'
  state: 'open' | 'kept' | 'reverted'
}

export interface ChangeGroup {
  /** In a room: the bot that made these changes, and its own session there. */
  author?: { name: string; sessionId: string }
  /** Absent for the whole session. */
  turn?: number
  /** The first words of the message that began the turn. */
  prompt?: string
  files: ChangedFile[]
}

const PROMPT_CHARS = 80

export function markOf({ turn, path, after }: Step): string {
  return `${turn} ${identityOf(after)} ${path}`
}

export function keptMarks(session: Session): Set<string> {
  return new Set(session.ofType('changes/kept').flatMap(({ data }) => data.marks))
}

export type RevertedHunk = SessionEventMap['changes/hunk-reverted'] & { seq: number }

/** The reverts of a file's hunks that can still be taken back. */
export function revertedHunksOf(session: Session, path: string): RevertedHunk[] {
  return foldTypes<RevertedHunk[]>(session, ['changes/hunk-reverted', 'changes/hunk-restored'], {
    onCopy: 'reset-on-import',
    init: () => [],
    apply(standing, { type, data, seq }) {
      if (type === 'changes/hunk-reverted' && data.path === path) return [...standing, { ...data, seq }]
      return type === 'changes/hunk-restored' ? standing.filter((hunk) => hunk.seq !== data.seq) : standing
    },
  })
}

/** Each file's steps, oldest first: those that stand or, if none does, those that were undone. */
export function chainsOf(turns: TurnChanges[], turn?: number): Map<string, Step[]> {
  const chosen = turns.filter((each) => turn === undefined || each.turn === turn)
  const steps = chosen.flatMap((each) => each.files.map((file): Step => ({ ...file, turn: each.turn })))
  const chains = new Map<string, Step[]>()
  for (const [path, all] of Map.groupBy(steps, (step) => step.path)) {
    const chain = all.every(({ undone }) => undone) ? all : all.filter(({ undone }) => !undone)
    if (identityOf(chain[0]!.before) !== identityOf(chain.at(-1)!.after)) chains.set(path, chain)
  }
  return chains
}

export function describe(chain: Step[], kept: Set<string>): ChangedFile {
  const { path, before, undone } = chain[0]!
  const change = before ? (chain.at(-1)!.after ? 'modified' : 'deleted') : 'added'
  return { path, change, state: undone ? 'reverted' : chain.every((step) => kept.has(markOf(step))) ? 'kept' : 'open' }
}

/** One group for the session, or one for each turn with the newest first. */
export function groupsOf(session: Session, turns: TurnChanges[], byTurn: boolean): ChangeGroup[] {
  const kept = keptMarks(session)
  const prompts = byTurn && turns.length > 0 ? promptsOf(session) : undefined
  const filesOf = (turn?: number): ChangedFile[] =>
    [...chainsOf(turns, turn).values()].map((chain) => describe(chain, kept)).sort((a, b) => (a.path < b.path ? -1 : 1))
  const groups = byTurn
    ? turns.map(({ turn }) => ({ turn, prompt: prompts?.get(turn), files: filesOf(turn) })).reverse()
    : [{ files: filesOf() }]
  return groups.filter(({ files }) => files.length > 0)
}

function promptsOf(session: Session): Map<number, string> {
  const prompts = new Map<number, string>()
  let turn = 0
  for (const { type, data } of session.ofType('turn/start', 'user/message')) {
    if (type === 'turn/start') turn = data.turn
    else if (data.message.source.kind === 'user' && !prompts.has(turn))
      prompts.set(turn, textOf(data.message.content).slice(0, PROMPT_CHARS).toWellFormed())
  }
  return prompts
}

function identityOf(state: FileState | undefined): string {
  return state && 'blob' in state ? `${state.mode}:${state.blob}` : state ? `${state.kind}${state.mode ?? ''}` : 'none'
}
