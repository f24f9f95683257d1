import type { Disposer } from '../registry.ts'
import type { ExitStatus } from '../workspace.ts'

/** A command that the agent left running. */
export interface BackgroundJob {
  id: string
  sessionId: string
  cwd: string
  command: string
  exited: Promise<ExitStatus>
  /** Its output from now on. What the model has yet to read is not affected. */
  follow(listener: (text: string) => void): Disposer
  stop(): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'job/started'(job: BackgroundJob): void
  }
}
