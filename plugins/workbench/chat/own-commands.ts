// The commands that act on the composer or its tab, and so need no session.
import type { Context, Disposer } from '#sdk'
import { matching } from '#sdk/ui'
import type { DraftOwner, Drafts } from './drafts.ts'
import { t } from './messages.ts'
import type { Send } from './sender.ts'

const MODEL_PREFIX = '/model '

/** Offers `/clear` and `/model`, and gives a sender that runs them. */
export function withOwnCommands(ctx: Context, drafts: Drafts, send: Send): Send {
  const { actions, kernel, slots, workbench } = ctx

  function readModels(): Promise<string[]> {
    return new Promise((resolve, reject) => {
      const stop: Disposer = kernel.watch(
        'models.names',
        {},
        (names) => (stop(), resolve(names)),
        (error) => (stop(), reject(error)),
      )
    })
  }

  function choose({ cwd, sessionId }: DraftOwner, model: string): void {
    if (sessionId) kernel.call('sessions.choose', { sessionId, choices: { model } }).catch(workbench.report)
    else drafts.of({ cwd }).setState(({ choices }) => ({ choices: { ...choices, model } }))
  }

  const commands = {
    clear: (_, text) => actions.run('chat.open', { text }),
    async model(owner, name) {
      const [only, another] = (await readModels()).filter((model) => model === name || model.endsWith(`/${name}`))
      if (only && !another) choose(owner, only)
      else actions.run('palette.open', { text: MODEL_PREFIX + name })
    },
  } satisfies Record<string, (owner: DraftOwner, input: string) => unknown>
  const names = Object.keys(commands) as (keyof typeof commands)[]

  slots.add('completion', {
    id: 'chat-commands',
    trigger: '/',
    leading: true,
    search: (query) =>
      matching(
        query,
        names.map((name) => ({ key: name, label: name, description: t(`${name}Hint`), insert: `/${name} ` })),
      ),
  })
  slots.add('quickPick', {
    id: 'models',
    prefix: MODEL_PREFIX,
    placeholder: () => t('modelPlaceholder'),
    async search(query) {
      const { cwd, sessionId } = workbench.state.getState()
      const items = (await readModels()).map((model) => ({
        key: model,
        label: model,
        run: () => cwd && choose({ cwd, sessionId }, model),
      }))
      return matching(query, items)
    },
  })

  return async (owner, ...rest) => {
    const draft = drafts.of(owner)
    const [, typed, input = ''] = /^\/(\S+)\s*(.*)$/s.exec(draft.getState().text.trim()) ?? []
    const name = names.find((each) => each === typed)
    if (!name) return send(owner, ...rest)
    draft.setState({ text: '', problem: undefined })
    await Promise.resolve(commands[name](owner, input)).catch(workbench.report)
  }
}
