// The commands that act on the composer or its tab, and so need no session.
import type { Context, Disposer } from '#sdk'
import { matching } from '#sdk/ui'
import type { DraftOwner } from './draft.ts'
import type { Drafts } from './drafts.ts'
import { t } from './messages.ts'
import type { Send } from './sender.ts'

const MODEL_PREFIX = '/model '

function commandIn(text: string): { typed?: string; input: string } {
  const [, typed, input = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? []
  return { typed, input }
}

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

  /** Only once a model is chosen does the command leave the composer. What follows the model's name stays. */
  function takeOutCommand(owner: DraftOwner, model: string): void {
    const draft = drafts.of(owner)
    const { typed, input } = commandIn(draft.getState().text)
    if (typed !== 'model') return
    const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(input) ?? []
    const namesIt = (name: string): boolean => model.toLowerCase().includes(name.toLowerCase())
    draft.setState({ text: !rest || namesIt(input) ? '' : namesIt(word) ? rest : input })
  }

  function pick(owner: DraftOwner, model: string): void {
    choose(owner, model)
    takeOutCommand(owner, model)
  }

  const commands = {
    clear({ cwd, sessionId }, text) {
      const draft = drafts.of({ cwd, sessionId })
      const { files } = draft.getState()
      if (sessionId) drafts.of({ cwd }).setState((now) => ({ files: [...now.files, ...files] }))
      draft.setState(sessionId ? { text: '', files: [] } : { text: '' })
      actions.run('chat.open', { text })
    },
    async model(owner, input) {
      const [word = ''] = input.split(/\s/, 1)
      const models = await readModels()
      const named = (name: string): string[] => models.filter((model) => model === name || model.endsWith(`/${name}`))
      const [only, another] = named(input).length > 0 ? named(input) : named(word)
      if (only && !another) pick(owner, only)
      else actions.run('palette.open', { text: MODEL_PREFIX + word })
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
        run: () => cwd && pick({ cwd, sessionId }, model),
      }))
      return matching(query, items)
    },
  })

  return async (owner, ...rest) => {
    const draft = drafts.of(owner)
    const { typed, input } = commandIn(draft.getState().text)
    const name = names.find((each) => each === typed)
    if (!name) return send(owner, ...rest)
    draft.setState({ problem: undefined })
    await Promise.resolve(commands[name](owner, input)).catch(workbench.report)
  }
}
