import { type Context, type Disposer, type Recall, type RecallSource, Registry } from '#sdk'
import { PlainService } from '#sdk/shared'

export const name = 'recall'
export const inject = ['tools']

class Sources extends PlainService implements Recall {
  readonly sources = new Registry<RecallSource>()

  register(source: RecallSource): Disposer {
    return this.sources.add(this.ctx, source)
  }
}

export function apply(ctx: Context): void {
  const { sources } = new Sources(ctx, 'recall')
  ctx.tools.register<{ query: string; in: string }, string>({
    name: 'recall',
    onDemand: "search saved notes, earlier sessions, or the folder's PDF and Office files",
    description:
      "Search saved notes, this folder's earlier sessions, or the text of its documents (PDF, Office, Markdown).",
    get parameters() {
      const properties = {
        query: { type: 'string', minLength: 1, maxLength: 300 },
        in: {
          enum: sources
            .items()
            .map(({ id }) => id)
            .sort(),
        },
      }
      return { type: 'object', properties, required: ['query', 'in'] }
    },
    isAvailable: () => sources.all().length > 0,
    isConcurrencySafe: () => true,
    effects: () => [{ kind: 'read', path: '.' }],
    async execute({ query, in: where }, { agent, signal }) {
      const found = await sources
        .items()
        .find(({ id }) => id === where)
        ?.search(agent, query, signal)
      return found?.join('\n') || `Nothing in ${where} holds any of these words.`
    },
  })
}
