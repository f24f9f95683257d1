import { X } from 'lucide-react'
import { Dialog as Primitive } from 'radix-ui'
import { type FormEvent, type ReactNode, useId, useRef, useState } from 'react'
import { createStore, useStore } from 'zustand'
import { Button, IconButton } from './button.tsx'
import css from './dialog.module.css'
import { Notice } from './feedback.tsx'
import { Form } from './fields.tsx'
import { type AsyncAction, useAsyncAction, useKeyDown } from './hooks.ts'
import { t } from './kit-messages.ts'
import type { SlotRegistry } from '../window/slots.ts'

/** The props of a dialog that its parent draws for as long as it is open. */
export interface Closable {
  /** On Escape or the close button, which ask first if more than a line was typed. A click outside does nothing. */
  onClose(this: void): void
}

interface DialogProps extends Closable {
  title: string
  description?: ReactNode
  /** Buttons, the main one last. */
  footer?: ReactNode
  size?: 'sm' | 'md' | 'lg'
  children?: ReactNode
}

/** What can lie over the page. Each is put at the end of the body, so the last one is on top. */
const OPEN_LAYERS = ':is([role=dialog], [role=menu], [role=listbox])[data-state=open]'

/** A modal dialog, open for as long as it is drawn. It takes the focus, and gives it back when it goes. */
export function Dialog({ title, description, onClose, footer, size = 'md', children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null)
  const content = useRef<HTMLDivElement>(null)
  const written = useRef(new Set<HTMLTextAreaElement | HTMLInputElement>())
  const [isAsking, setIsAsking] = useState(false)

  function noteWriting({ target }: FormEvent): void {
    const isText = target instanceof HTMLInputElement && ['text', 'password'].includes(target.type)
    if (isText || target instanceof HTMLTextAreaElement) written.current.add(target)
  }

  function dismiss(): void {
    const filled = [...written.current].filter((field) => field.isConnected && field.value.trim())
    if (filled.length > 1 || filled[0] instanceof HTMLTextAreaElement) setIsAsking(true)
    else onClose()
  }

  // Radix learns which layer is on top a task late, and would give a quick Escape to the one below.
  function takeEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || event.defaultPrevented) return
    if ([...document.querySelectorAll(OPEN_LAYERS)].at(-1) !== content.current) return
    event.preventDefault()
    if (!event.repeat) dismiss()
  }
  useKeyDown(takeEscape, { capture: true })

  function restoreFocus(): void {
    if (document.activeElement === document.body) opener?.focus()
  }

  return (
    <Primitive.Root open>
      <Primitive.Portal>
        {/* A click beside the dialog leaves the focus in it. */}
        <Primitive.Overlay className={css.scrim} onMouseDown={(event) => event.preventDefault()} />
        <Primitive.Content
          ref={content}
          className={css.dialog}
          data-size={size}
          onInteractOutside={(event) => event.preventDefault()}
          onInput={noteWriting}
          onCloseAutoFocus={restoreFocus}
          {...(description ? {} : { 'aria-describedby': undefined })}
        >
          <div className={css.header}>
            <Primitive.Title className={css.title}>{title}</Primitive.Title>
            {description && (
              <Primitive.Description asChild>
                <div className={css.description}>{description}</div>
              </Primitive.Description>
            )}
          </div>
          {children && <div className={css.body}>{children}</div>}
          {footer && <div className={css.footer}>{footer}</div>}
          <IconButton className={css.close} size="sm" icon={X} label={t('close')} onClick={dismiss} />
          {isAsking && (
            <ConfirmDialog
              title={t('discardAsk')}
              confirmLabel={t('discard')}
              danger
              onConfirm={onClose}
              onClose={() => setIsAsking(false)}
            />
          )}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  )
}

interface FormDialogProps extends Omit<DialogProps, 'footer'> {
  submitLabel: string
  /** While there is nothing to submit. */
  disabled?: boolean
  /** Its failure shows beside the buttons, where a long form cannot scroll it out of sight. */
  submit: Pick<AsyncAction<[]>, 'run' | 'pending' | 'error'>
}

export function FormDialog({ submitLabel, disabled, submit, children, ...dialog }: FormDialogProps): ReactNode {
  const formId = useId()
  const footer = (
    <>
      {submit.error && (
        <div className={css.failure}>
          <Notice tone="error">{submit.error}</Notice>
        </div>
      )}
      <Button onClick={() => dialog.onClose()}>{t('cancel')}</Button>
      <Button variant="primary" type="submit" form={formId} pending={submit.pending} disabled={disabled}>
        {submitLabel}
      </Button>
    </>
  )
  return (
    <Dialog size="lg" footer={footer} {...dialog}>
      <Form id={formId} onSubmit={submit.run}>
        {children}
      </Form>
    </Dialog>
  )
}

interface ConfirmDialogProps extends Pick<DialogProps, 'title' | 'description' | 'onClose'> {
  confirmLabel: string
  danger?: boolean
  /** The dialog closes when it has finished, or stays open and shows what it threw. */
  onConfirm(this: void): unknown
}

export function ConfirmDialog({ confirmLabel, danger, onConfirm, onClose, ...heading }: ConfirmDialogProps): ReactNode {
  const confirm = useAsyncAction(async () => {
    await onConfirm()
    onClose()
  })
  const footer = (
    <>
      <Button onClick={() => onClose()}>{t('cancel')}</Button>
      <Button variant={danger ? 'danger' : 'primary'} pending={confirm.pending} onClick={() => void confirm.run()}>
        {confirmLabel}
      </Button>
    </>
  )
  return (
    <Dialog size="sm" onClose={onClose} footer={footer} {...heading}>
      {confirm.error && <Notice tone="error">{confirm.error}</Notice>}
    </Dialog>
  )
}

type Drawing = (close: () => void) => ReactNode

/** A place over the workbench for a plugin's dialogs. One is drawn until it calls `close`, or the next is shown. */
export function addOverlay(slots: SlotRegistry, id: string): (draw: Drawing) => void {
  const shown = createStore<{ draw?: Drawing }>(() => ({}))
  const Overlay = (): ReactNode => useStore(shown).draw?.(() => shown.setState({}, true))
  slots.add('overlay', { id, view: Overlay })
  return (draw) => shown.setState({ draw })
}
