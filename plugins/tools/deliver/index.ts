import type { Context, JsonObject } from '#sdk'
import { type DeliveryArgs, DERIVATIONS, type Report } from './report.ts'

export const name = 'deliver'
export const inject = ['tools', 'documents']

const LISTED_UNCITED = 30

const text = { type: 'string' }
const count = { type: 'integer', minimum: 0 }
const numbers = { type: 'array', items: { type: 'number' } }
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
    .map(
      ({ path, place, figure, context, reason = 'It has no citation.' }) =>
        `- ${figure} in ${path}, ${place} (${context}): ${reason}`,
    )
  return [
    passed
      ? `Delivered. ${checks.length} checks passed, and the user sees them.`
      : 'Not delivered. Mend these, and call deliver again:',
    ...faults,
    ...(uncitedCount > 0 ? [`${uncitedCount} figures are unchecked, and the user is told so:`, ...open] : []),
  ].join('\n')
}

export function apply(ctx: Context): void {
  const { documents } = ctx
  ctx.tools.register<DeliveryArgs, Report>({
    name: 'deliver',
    pathArguments: ['files.path', 'citations.source'],
    onDemand: 'check a finished document against its sources, to end such a task',
    description:
      "End a task whose result is a document. It reopens the files and checks what was asked for (sections, how many charts and pictures), units, and what tables work out. Cite every figure and quotation: text is the file's own words around it, and place is as read shows it. To cite a whole chart or table, give its title or header row, and a range whose rows and columns have the same names. derived: figures worked out from cited ones, with of as [new, old], [part, whole] or all the parts. gaps: what was missing.",
    parameters: {
      type: 'object',
      properties: {
        files: {
          ...records({ path: text, sections: list(text), charts: count, pictures: count }, ['path']),
          minItems: 1,
        },
        citations: { ...records({ text, source: text, place: text }), maxItems: 500 },
        totals: records({ text, of: numbers }),
        derived: records({ text, kind: { enum: [...DERIVATIONS] }, of: numbers }),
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
