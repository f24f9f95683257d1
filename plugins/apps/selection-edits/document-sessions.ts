import { basename } from 'node:path'
import { afterMove, type Agent, type Context, type FilePlace, type FolderMove, type Store } from '#sdk'

const MAX_TITLE_CHARS = 100

function keyOf({ cwd, path }: FilePlace): string {
  return `${cwd}\n${path}`
}

/** Which session belongs to which document. */
export class DocumentSessions {
  private readonly ids: Store<string>
  private readonly creating = new Map<string, Promise<Agent>>()

  constructor(private readonly ctx: Context) {
    this.ids = ctx.storage.open('document-sessions')
  }

  /** Nothing if it has none yet, or if the user deleted it. */
  idOf(place: FilePlace): string | undefined {
    const id = this.ids.get(keyOf(place))
    return id && this.ctx.sessionPersistence.get(id) ? id : undefined
  }

  agentOf(place: FilePlace): Promise<Agent> {
    const id = this.idOf(place)
    if (id) return this.ctx.agents.resume(id)
    const key = keyOf(place)
    const agent = this.creating.get(key) ?? this.create(place).finally(() => this.creating.delete(key))
    this.creating.set(key, agent)
    return agent
  }

  /** Sessions follow a file, or the files of a folder, to a new name. */
  move(from: FilePlace, to: string): void {
    const old = keyOf(from)
    for (const [key, id] of this.ids.entries()) {
      if (key !== old && !key.startsWith(`${old}/`)) continue
      this.ids.set(keyOf({ cwd: from.cwd, path: to + key.slice(old.length) }), id)
      this.ids.delete(key)
    }
  }

  follow(move: FolderMove): void {
    for (const [key, id] of this.ids.entries()) {
      const moved = key.replace(/.*/, (cwd) => afterMove(move, cwd))
      if (this.ids.get(moved)) continue
      this.ids.set(moved, id)
      this.ids.delete(key)
    }
  }

  private async create(place: FilePlace): Promise<Agent> {
    // Read-only, so that the selection is all that a wish can change.
    const agent = await this.ctx.agents.create({ cwd: place.cwd, choices: { mode: 'read-only' } })
    this.ids.set(keyOf(place), agent.id)
    const title = basename(place.path).slice(0, MAX_TITLE_CHARS).toWellFormed()
    agent.session.append('session/title', { title, by: 'auto' })
    return agent
  }
}
