// What waits for the user. Any front end may answer, and the first answer wins.
import type { Agent } from '../agent.ts'
import type { ApprovalPrompt, GrantScope } from '../approvals.ts'
import type { Asker, Question } from '../shared/askers.ts'
import type { NoInput } from '../rpc.ts'
import type { Waiting } from '../shared/waiting-room.ts'

export type PendingApproval = Waiting<
  ApprovalPrompt & Asker & { root: string; confined?: boolean; writesGuarded?: boolean }
>
export type PendingQuestions = Waiting<Asker & { questions: Question[] }>
export type PendingPlan = Waiting<{ sessionId: string; plan: string }>

export type Decision = { outcome: 'allowed-once'; scope?: GrantScope } | { outcome: 'rejected'; feedback?: string }

export interface Questions {
  /** For each question, what was chosen or typed. Nothing if nobody can be asked, or they are withdrawn. */
  ask(
    agent: Agent,
    questions: Question[],
    options: { signal: AbortSignal; askerName?: string },
  ): Promise<string[][] | undefined>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    questions: Questions
  }
}

declare module '../rpc.ts' {
  /** Each returns whether the request was still waiting. */
  interface RpcMethods {
    'approvals.answer'(input: { id: string; decision: Decision }): boolean
    /** For each question, what was chosen or typed. */
    'questions.answer'(input: { id: string; answers: string[][] }): boolean
    'plans.answer'(input: { id: string; accepted: boolean; feedback: string }): boolean
  }
  interface RpcFeeds {
    /** Of every session, oldest first. */
    'approvals.pending'(input: NoInput): PendingApproval[]
    /** Those that a session's chat shows, or all. */
    'questions.pending'(input: { sessionId?: string }): PendingQuestions[]
    'plans.pending'(input: { sessionId: string }): PendingPlan[]
  }
}
