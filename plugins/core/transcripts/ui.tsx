import { Download, Import } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { base64Of, defineMessages, downloadText, Notice } from '#sdk/ui'
import { MAX_UPLOAD_BYTES } from './limits.ts'

export const name = 'transcripts'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

const t = defineMessages({
  export: 'Export',
  import: 'Import a session',
  tooLarge: '{{name}} is larger than 50 MiB. Import it with: bridle sessions import FILE',
  imported: 'Everything above was imported from a file. Its approvals and permission mode do not apply here.',
})

export function apply(ctx: Context): void {
  const { actions, kernel, slots, workbench } = ctx

  async function exportSession(sessionId: string): Promise<void> {
    const { title, text } = await kernel.call('transcripts.export', { sessionId })
    downloadText(`${title || sessionId}.jsonl`, text)
  }

  async function importSession(file: File | undefined): Promise<void> {
    const { cwd } = workbench.state.getState()
    if (!file || !cwd) return
    if (file.size > MAX_UPLOAD_BYTES) throw new Error(t('tooLarge', { name: file.name }))
    const sessionId = await kernel.call('transcripts.import', { name: file.name, base64: await base64Of(file), cwd })
    actions.run('chat.open', { sessionId })
  }

  function pickFile(): void {
    const input = Object.assign(document.createElement('input'), { type: 'file' })
    input.addEventListener('change', () => void importSession(input.files?.[0]).catch(workbench.report))
    input.click()
  }

  slots.add('sessionAction', {
    id: 'export',
    order: 20,
    icon: Download,
    label: () => t('export'),
    run: (sessionId) => void exportSession(sessionId).catch(workbench.report),
  })
  slots.add('sessionListAction', { id: 'import', icon: Import, label: () => t('import'), run: pickFile })
  slots.add('chatRow', { id: 'imported', type: 'session/imported', view: Imported })
}

function Imported(): ReactNode {
  return <Notice>{t('imported')}</Notice>
}
