import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context } from '#sdk'
import { type CallView, CodeBlock, defineMessages, openWishBox, Output, outputOf, Stack } from '#sdk/ui'

export const name = 'selection-edits'
export const inject = ['slots', 'actions', 'workbench']

const t = defineMessages({
  ask: 'Change the selection with AI',
  replace: 'Replace',
  selection: 'the selection',
})

export function apply({ slots, actions, workbench }: Context): void {
  function ask(): void {
    const { tabs, activeTab } = workbench.state.getState()
    const path = tabs.find(({ id }) => id === activeTab)?.params?.path
    if (typeof path === 'string') openWishBox(path)
  }

  actions.register({ id: 'selection.ask', label: () => t('ask'), shortcut: 'Mod+Alt+I', menu: 'edit', run: ask })
  slots.add('toolView', {
    id: 'replace_selection',
    icon: Sparkles,
    verb: () => t('replace'),
    object: () => t('selection'),
    view: Proposal,
  })
}

function Proposal({ call: { args, result } }: { call: CallView }): ReactNode {
  const { replacement = '' } = args
  const listed = Array.isArray(replacement)
  const code = listed ? replacement.map((item) => JSON.stringify(item)).join('\n') : replacement
  return (
    <Stack gap={2}>
      {typeof code === 'string' && <CodeBlock wrap code={code} language={listed ? 'json' : undefined} />}
      {result?.isError && <Output text={outputOf({ result })} follow={false} />}
    </Stack>
  )
}
