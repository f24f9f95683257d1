import { print, printable } from './terminal.ts'
import { withKernel } from './with-kernel.ts'

export function list({ json }: { json?: boolean }): Promise<void> {
  return withKernel({}, (ctx) => {
    const sessions = ctx.sessions.list()
    if (json) {
      return print(
        JSON.stringify(
          sessions.map(({ id, title, cwd, updatedAt, archived }) => ({ id, title, cwd, updatedAt, archived })),
        ),
      )
    }
    for (const { id, title, cwd, updatedAt, archived } of sessions) {
      // The Swedish format is ISO's, in local time.
      const time = new Date(updatedAt).toLocaleString('sv').slice(0, -3)
      print(printable(`${id}  ${time}  ${title || '(untitled)'}${archived ? ' (archived)' : ''}  ${cwd}`))
    }
  })
}

export function exportSession(id: string): Promise<void> {
  return withKernel({}, (ctx) => {
    const { header, events } = ctx.sessions.open(id)
    print(JSON.stringify({ session: id, type: 'session', seq: 0, time: header.createdAt, data: header }))
    for (const event of events) print(JSON.stringify({ session: id, ...event }))
  })
}

export function deleteSession(id: string): Promise<void> {
  return withKernel({}, (ctx) => ctx.sessions.delete(id))
}
