import type { Disposer, PendingApproval, PendingPlan, PendingQuestions, SessionRow } from '#sdk'
import type { Link } from './link.ts'

export type Request =
  | ({ kind: 'approval' } & PendingApproval)
  | ({ kind: 'questions' } & PendingQuestions)
  | ({ kind: 'plan' } & PendingPlan)

/** All that waits for the user in a session and its subagents, whenever that changes. */
export function watchRequests(link: Link, sessionId: string, onChange: (requests: Request[]) => void): Disposer {
  const waiting = new Map<Request['kind'], Request[]>()
  function update(kind: Request['kind'], requests: Omit<Request, 'kind'>[]): void {
    waiting.set(
      kind,
      requests.map((request) => ({ ...request, kind }) as Request),
    )
    onChange([...waiting.values()].flat())
  }
  const stops = [
    link.watch('approvals.pending', {}, (all) =>
      update(
        'approval',
        all.filter(({ shownIn }) => shownIn.includes(sessionId)),
      ),
    ),
    link.watch('questions.pending', { sessionId }, (questions) => update('questions', questions)),
    link.watch('plans.pending', { sessionId }, (plans) => update('plan', plans)),
    link.onLost(() => {
      waiting.clear()
      onChange([])
    }),
  ]
  return () => stops.forEach((stop) => stop())
}

/** The sessions that the user started and has not archived, latest first. */
export async function listSessions(link: Link, cwd?: string): Promise<SessionRow[]> {
  const all = await link.read('sessions.list', {})
  return all
    .filter((row) => !row.owner && !row.archived && (cwd === undefined || row.cwd === cwd))
    .sort((a, b) => b.updatedAt - a.updatedAt)
}

export async function findSession(link: Link, id: string): Promise<SessionRow | undefined> {
  return (await link.read('sessions.list', {})).find((row) => row.id === id)
}
