import type { Context } from '#sdk'
import type { DocumentIndex } from './document-index.ts'

export const name = 'document-index'
export const inject = ['database', 'documents', 'policy', 'recall']

export function apply(ctx: Context): void {
  const { database, documents, policy } = ctx
  let opened: Promise<DocumentIndex> | undefined
  ctx.recall.register({
    id: 'documents',
    async search({ workspace }, query, signal) {
      opened ??= import('./document-index.ts').then(
        ({ DocumentIndex }) => new DocumentIndex({ database, documents, policy }),
      )
      return (await opened).search(workspace, query, signal)
    },
  })
}
