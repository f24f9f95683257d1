import { z } from 'zod'
import { BridleError, type Context, type Disposer, type Json, PANEL_ICONS, PANEL_SLOTS, type PanelPlace } from '#sdk'
import { type Access, parse } from './access.ts'
import type { Invoke } from './registrations.ts'
import { Name } from './shapes.ts'

const MAX_CHARS = 1_000_000

const Spec = z.object({
  name: Name,
  slot: z.enum(PANEL_SLOTS),
  title: z.string().min(1).max(60),
  html: z.string().max(MAX_CHARS),
  icon: z.enum(PANEL_ICONS).optional(),
  width: z.int().min(16).max(240).optional(),
})
const Answer = z
  .json()
  .optional()
  .refine(
    (value) => (JSON.stringify(value) ?? '').length <= MAX_CHARS,
    `A panel's data may have ${MAX_CHARS} characters`,
  )

export function registerPanel(access: Access, ctx: Context, spec: unknown, invoke: Invoke): Disposer {
  const panel = parse(Spec, spec)
  const panels = ctx.get('panels')
  if (!panels) throw new BridleError('NO_PANELS', 'No plugin provides panels.')
  // Drawing another's call, it could show the user something else than what ran.
  if (panel.slot === 'toolView' && !access.hasTool(panel.name))
    throw new Error(`A tool view is named after a tool that the plugin has registered, and ${panel.name} is none.`)

  const ask =
    (member: string) =>
    async ({ agent, ...place }: PanelPlace): Promise<Json | undefined> => {
      access.handFolder(place.cwd)
      const given = access.invocations.about({ ...place, agent: agent && access.handAgent(agent) }, { cwd: place.cwd })
      return parse(Answer, await access.timed(`the panel ${panel.name}`, () => invoke(member, given)))
    }
  return panels.register({
    ...panel,
    data: ask('data'),
    handle: ask('handle'),
    draws({ session }, callId) {
      const call = session.findLast('tool/call', ({ data }) => data.callId === callId)
      return Boolean(call && access.view(session, call))
    },
    onError: (message) => access.plugin.write('error', `The panel ${panel.name}: ${message.slice(0, 500)}`),
  })
}
