import { createStore, type StoreApi } from 'zustand'
import { type Context, type Disposer, Registry } from '#sdk'
import { PlainService } from '#sdk/shared'
import { type Action, actionFor, type Actions, type ListedAction, shortcutOf } from '#sdk/ui'

type AnyAction = Action<never> & { id: string }

export class ActionService extends PlainService implements Actions {
  readonly listed: StoreApi<readonly ListedAction[]> = createStore<readonly ListedAction[]>(() => [])
  private readonly actions = new Registry<AnyAction>(() => this.relist())
  private readonly own = new Map<string, string | null>()

  constructor(
    ctx: Context,
    private readonly report: (error: unknown) => void,
  ) {
    super(ctx, 'actions')
  }

  register(action: AnyAction): Disposer {
    if (this.has(action.id)) throw new Error(`There is already an action "${action.id}".`)
    return this.actions.add(this.ctx, action)
  }

  has(id: string): boolean {
    return this.actions.items().some((action) => action.id === id)
  }

  run(id: string, args: object): void {
    const action = this.actions.items().find((each) => each.id === id)
    void (async () => action?.run(args as never))().catch(this.report)
  }

  rebind(shortcuts: Record<string, string | null>): void {
    this.own.clear()
    for (const [id, shortcut] of Object.entries(shortcuts)) this.own.set(id, shortcut)
    this.relist()
  }

  boundTo(event: KeyboardEvent): string | undefined {
    const pressed = shortcutOf(event)
    return pressed && actionFor(pressed, this.listed.getState())?.id
  }

  /** Runs the action whose shortcut this is, unless a dialog is open. */
  press(event: KeyboardEvent): void {
    if (event.defaultPrevented) return
    const id = this.boundTo(event)
    if (!id || document.querySelector('[role=dialog][data-state=open]')) return
    event.preventDefault()
    this.run(id, {})
  }

  /** Monaco would keep the keys that it has a use for. Only its find goes before the workbench's. */
  pressInEditor(event: KeyboardEvent): void {
    const shortcut = shortcutOf(event)
    if (!shortcut || shortcut === 'Mod+F' || !(event.target as Element).closest('.monaco-editor')) return
    this.press(event)
    if (event.defaultPrevented) event.stopPropagation()
  }

  private relist(): void {
    const listed = this.actions.items().flatMap(({ id, label, menu, shortcut: defaultShortcut }) => {
      const shortcut = this.own.has(id) ? (this.own.get(id) ?? undefined) : defaultShortcut
      return label ? [{ id, label, menu, shortcut, defaultShortcut }] : []
    })
    this.listed.setState(listed, true)
  }
}
