import type { Context, JsonObject } from '#sdk'
import type { DeliveryArgs, Report } from './report.ts'

export const name = 'deliver'
export const inject = ['tools', 'documents']

const LISTED_UNCITED = 30

const text = { type: 'string' }
const list = (items: JsonObject): JsonObject => ({ type: 'array', items })
const records = (properties: JsonObject, required = Object.keys(properties)): JsonObject =>
  list({ type: 'object', properties, required })

function render({ passed, files, checks, uncited, uncitedCount }: Report): string {
  const faults = [
    ...files.flatMap(({ path, fault }) => (fault ? `- ${path}: ${fault}` : [])),
    ...checks.flatMap(({ subject, source, fault }) =>
      fault ? `- ${JSON.stringify(subject)}${source ? ` (${source.path}, ${source.place})` : ''}: ${fault}` : [],
    ),
  ]
  const open = uncited
    .slice(0, LISTED_UNCITED)
    .map(({ path, place, figure, context }) => `- ${figure} in ${path}, ${place}: ${context}`)
  return [
    passed
      ? `Delivered. ${checks.length} checks passed, and the user sees them.`
      : 'Not delivered. Mend these, and call deliver again:',
    ...faults,
    ...(uncitedCount > 0
      ? [`${uncitedCount} figures have no citation, and the user is told that they are unchecked:`, ...open]
      : []),
  ].join('\n')
}

export function apply(ctx: Context): void {
  const { documents } = ctx
  ctx.tools.register<DeliveryArgs, Report>({
    name: 'deliver',
    pathArguments: ['files.path', 'citations.source'],
    onDemand: 'check a finished document against its sources, to end such a task',
    description:
      "End a task whose result is a document. It reopens the files and checks their sections and table totals. Cite every figure and quotation: text is the file's own words around it, and place is as read shows it. gaps: what was missing.",
    parameters: {
      type: 'object',
      properties: {
        files: { ...records({ path: text, sections: list(text) }, ['path']), minItems: 1 },
        citations: { ...records({ text, source: text, place: text }), maxItems: 500 },
        totals: records({ text, of: list({ type: 'number' }) }),
        gaps: list(text),
      },
      required: ['files', 'gaps'],
    },
    direct: true,
    effects: ({ files, citations = [] }) =>
      [...new Set([...files.map(({ path }) => path), ...citations.map(({ source }) => source)])].map((path) => ({
        kind: 'read',
        path,
      })),
    execute: async (_, exec) =>
      (await import('./check-delivery.ts')).checkDelivery({ documents, checkpoints: ctx.get('checkpoints') }, exec),
    output: {
      render: (_, report) => [{ type: 'text', text: render(report) }],
      meta: (_, report) => ({ report: report as unknown as JsonObject }),
    },
  })
}
