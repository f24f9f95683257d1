import type { Context, Workspace } from '#sdk'
import { languageOf } from './languages.ts'
import { type Project, projectOf } from './programs.ts'
import { Server } from './server.ts'

const MAX_RUNNING = 4

/** One server for each project and language, which sessions and editors share. */
export class Servers {
  /** The one that was used last is last. */
  private readonly all = new Map<string, Server>()

  constructor(private readonly ctx: Context) {}

  async projectOf(workspace: Workspace, path: string): Promise<Project | undefined> {
    const language = languageOf(path)
    await this.ctx.policy.learn(workspace)
    return language && !this.ctx.policy.readDenials(workspace)(path) ? projectOf(language, path, workspace) : undefined
  }

  /** Its process starts on first use. Without a sandbox, there is none unless it `mayRunUnconfined`. */
  async serverOf(workspace: Workspace, project: Project, mayRunUnconfined: boolean): Promise<Server | undefined> {
    const isConfined = (await workspace.sandbox?.status())?.available === true
    if (!isConfined && !mayRunUnconfined) return undefined
    const key = JSON.stringify([workspace.address, project.folder, project.language.name])
    const server = this.all.get(key) ?? new Server(this.ctx, workspace, project, isConfined)
    server.project = project
    this.all.delete(key)
    this.all.set(key, server)
    for (const [oldest, each] of [...this.all].slice(0, -MAX_RUNNING)) {
      this.all.delete(oldest)
      void each.closeWhenDone()
    }
    return server
  }

  close(): void {
    for (const server of this.all.values()) server.close()
  }
}
