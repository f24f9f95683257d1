import { Component, type ComponentProps, type ComponentType, type ReactNode, Suspense } from 'react'
import { messageOf } from '../errors.ts'
import { Spinner } from './button.tsx'
import { Notice } from './feedback.tsx'
import { useSlot } from './hooks.ts'
import { t } from './kit-messages.ts'
import type { SlotEntry, SlotName, Slots } from '../window/slots.ts'

/** Keeps a view that throws from taking the window with it, and names it. One that is loading shows a spinner. */
export class ErrorBoundary extends Component<{ name: string; children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {}

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) }
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return <Suspense fallback={<Spinner />}>{this.props.children}</Suspense>
    const retry = { label: t('retry'), onClick: () => this.setState({ failure: undefined }) }
    return (
      <Notice tone="error" title={t('crashed', { name: this.props.name })} button={retry}>
        {this.state.failure}
      </Notice>
    )
  }
}

type ViewSlot = { [Name in SlotName]: Slots[Name] extends { view: unknown } ? Name : never }[SlotName]

interface SlotViewsProps<Name extends ViewSlot> {
  slot: Name
  /** What each view is given. */
  props: ComponentProps<Slots[Name]['view']>
  filter?(this: void, entry: SlotEntry<Name>): boolean
}

/** The views of a slot's entries, each inside its own error boundary. */
export function SlotViews<Name extends ViewSlot>({
  slot,
  props,
  filter = () => true,
}: SlotViewsProps<Name>): ReactNode {
  return useSlot(slot)
    .filter(filter)
    .map((entry) => {
      const View = entry.view as ComponentType<object>
      return (
        <ErrorBoundary key={entry.id} name={entry.id}>
          <View {...(props as object)} />
        </ErrorBoundary>
      )
    })
}
