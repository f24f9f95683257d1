import { BookOpen, FileCode, FilePen, FlaskConical, Puzzle, ScanSearch, Undo2 } from 'lucide-react'
import type { Context } from '#sdk'
import { CallOutput, type CallView } from '#sdk/ui'
import { t } from './messages.ts'
import { Consent, ReadFile, reportOf, Trial, wordsIn, WrittenFiles } from './views.tsx'

export const name = 'creator'
export const inject = ['slots']

function pluginOf({ args }: CallView): string {
  return [...wordsIn(args.plugin), ...wordsIn(args.path)].join('/')
}

function inspectedBy(call: CallView): string {
  const part = (['plugins', 'services', 'events'] as const).find((each) => each === call.args.part)
  return pluginOf(call) || t(part ?? 'system')
}

/** A trial that finds a fault has itself succeeded, so its row would not show that. */
function foundFault(call: CallView): boolean {
  const report = reportOf(call)
  return report?.kind === 'trial' && (report.state !== 'active' || report.calls.some(({ isError }) => isError))
}

export function apply({ slots }: Context): void {
  const consent = { object: pluginOf, view: Consent, expanded: () => true }
  const rows = {
    inspect: { icon: ScanSearch, object: inspectedBy, view: CallOutput },
    docs: {
      icon: BookOpen,
      object: ({ args }: CallView) => wordsIn(args.topics).join(', ') || t('contents'),
      view: CallOutput,
    },
    read: { icon: FileCode, object: pluginOf, view: ReadFile },
    write: { icon: FilePen, object: pluginOf, view: WrittenFiles },
    try: { icon: FlaskConical, object: pluginOf, view: Trial, expanded: foundFault },
    install: { icon: Puzzle, ...consent },
    rollback: { icon: Undo2, ...consent },
  }
  for (const verb of Object.keys(rows) as (keyof typeof rows)[])
    slots.add('toolView', { ...rows[verb], id: `plugin_${verb}`, verb: () => t(verb) })
}
