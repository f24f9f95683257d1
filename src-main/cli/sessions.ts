import { once } from 'node:events'
import { type Context, messageOf, requestAt, type Transcripts, UsageError } from '#sdk'
import { labelsForStdout, note, print, printable } from '#sdk/front-end'
import { defineMessages } from '#sdk/shared/labels'
import { withKernel } from './with-kernel.ts'

const t = defineMessages({ untitled: '(untitled)', archived: ' (archived)' })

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
      const name = labelsForStdout(() => (title || t('untitled')) + (archived ? t('archived') : ''))
      print(printable(`${id}  ${time}  ${name}  ${cwd}`))
    }
  })
}

export function exportSession(id: string): Promise<void> {
  return withKernel({}, async (ctx) => {
    for (const line of transcriptsOf(ctx).export(id)) {
      print(line)
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain')
    }
  })
}

export function importSession(file: string, options: { cwd?: string }): Promise<void> {
  return withKernel({}, async (ctx) => {
    const transcripts = transcriptsOf(ctx)
    const recording = await transcripts.read(file)
    const { address } = await ctx.workspaces
      .open(options.cwd ?? recording.cwd ?? process.cwd())
      .catch((error: unknown) => {
        throw new UsageError(`${messageOf(error)} Name the session's workspace with --cwd DIR.`)
      })
    const { id } = await transcripts.import(recording, address)
    note(`Imported into ${address}`)
    print(id)
  })
}

export function move(id: string, folder: string): Promise<void> {
  return withKernel({}, async (ctx) => {
    const movedFolders = ctx.get('movedFolders')
    if (!movedFolders) throw new UsageError('The moved-folders plugin is off. Enable its row in the profile.')
    const moved = await movedFolders.move(id, folder)
    if (moved.length === 0) note('The session already works there.')
    for (const each of moved) print(printable(`${each}  ${ctx.sessions.open(each).header.cwd}`))
  })
}

export function request(id: string, step: string): Promise<void> {
  return withKernel({}, (ctx) => print(JSON.stringify(requestAt(ctx.sessions.open(id), step), undefined, 2)))
}

export function transcriptsOf(ctx: Context): Transcripts {
  const transcripts = ctx.get('transcripts')
  if (!transcripts) throw new UsageError('The transcripts plugin is off. Enable its row in the profile.')
  return transcripts
}

export function deleteSession(id: string): Promise<void> {
  return withKernel({}, (ctx) => ctx.sessions.delete(id))
}
