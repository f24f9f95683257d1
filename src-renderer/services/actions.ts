import { type Context, type Disposer, Registry, Service } from '#sdk'
import type { ActionArguments, Actions } from '#sdk/ui'

interface AnyAction {
  id: string
  shortcut?: string
  run(args: object): void | Promise<void>
}

type Keystroke = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>

/** `Mod` is Command on a Mac and Control elsewhere. */
function matchesShortcut(shortcut: string, stroke: Keystroke, mac: boolean): boolean {
  const parts = shortcut.toLowerCase().split('+')
  const [mod, other] = mac ? [stroke.metaKey, stroke.ctrlKey] : [stroke.ctrlKey, stroke.metaKey]
  return (
    !other &&
    parts.includes('mod') === mod &&
    parts.includes('alt') === stroke.altKey &&
    parts.includes('shift') === stroke.shiftKey &&
    parts.at(-1) === stroke.key.toLowerCase()
  )
}

export class ActionService extends Service implements Actions {
  private readonly actions = new Registry<AnyAction>()

  constructor(
    ctx: Context,
    private readonly report: (error: unknown) => void,
  ) {
    super(ctx, 'actions')
  }

  register(action: AnyAction): Disposer {
    return this.actions.add(this.ctx, action)
  }

  run<Id extends keyof ActionArguments>(id: Id, args: ActionArguments[Id]): void {
    void this.perform(
      this.actions.items().find((action) => action.id === id),
      args,
    )
  }

  /** Runs the action whose shortcut this is, unless a dialog has the keyboard. */
  press(event: KeyboardEvent): void {
    if (event.defaultPrevented || (event.target as Element).closest('[role=dialog]')) return
    const mac = navigator.userAgent.includes('Mac')
    const action = this.actions.items().find(({ shortcut }) => shortcut && matchesShortcut(shortcut, event, mac))
    if (action) event.preventDefault()
    void this.perform(action, {})
  }

  private async perform(action: AnyAction | undefined, args: object): Promise<void> {
    try {
      await action?.run(args)
    } catch (error) {
      this.report(error)
    }
  }
}
