import { ChevronRight } from 'lucide-react'
import { Collapsible } from 'radix-ui'
import { Children, type ComponentProps, createContext, isValidElement, type ReactNode, use, useId } from 'react'
import { holdsEveryWord } from '../shared/word-search.ts'
import { drawButton, type PlacedButton } from './button.tsx'
import { classes } from './classes.ts'
import css from './layout.module.css'
import { ScrollBox } from './scroll-box.tsx'

interface StackProps extends ComponentProps<'div'> {
  direction?: 'column' | 'row'
  /** In steps of the 4 px grid. */
  gap?: number
  align?: 'start' | 'center' | 'end' | 'stretch' | 'baseline'
  justify?: 'start' | 'center' | 'end' | 'space-between'
  wrap?: boolean
}

export function Stack({ direction = 'column', gap = 3, align, justify, wrap, style, ...rest }: StackProps): ReactNode {
  return (
    <div
      style={{
        display: 'flex',
        flexDirection: direction,
        flexWrap: wrap ? 'wrap' : undefined,
        alignItems: align ?? (direction === 'row' ? 'center' : undefined),
        justifyContent: justify,
        gap: gap * 4,
        minWidth: 0,
        ...style,
      }}
      {...rest}
    />
  )
}

interface SectionProps {
  title: string
  description?: ReactNode
  /** Beside the title. */
  action?: ReactNode
  /** In the same place. */
  button?: PlacedButton | false
  children?: ReactNode
}

const SectionTitle = createContext('')

/** Whether these texts hold every word that the settings are searched for. */
function useMatch(...texts: ReactNode[]): boolean {
  return holdsEveryWord(use(SettingsQuery), ...texts.filter((text) => typeof text === 'string'))
}

/** A titled part of a settings page. `Row`s that follow each other in it are drawn as one list. */
export function Section({ title, description, action, button, children }: SectionProps): ReactNode {
  const id = useId()
  return (
    <section className={css.section} aria-labelledby={id} data-section={useMatch(title) ? 'matches' : 'other'}>
      <div className={css.heading}>
        <div className={css.words}>
          <h2 id={id} className={css.title}>
            {title}
          </h2>
          {description && <div className={css.muted}>{description}</div>}
        </div>
        {action}
        {button && drawButton(button)}
      </div>
      <SectionTitle value={title}>{children}</SectionTitle>
    </section>
  )
}

/** What the user searches the settings for. A `Row` that does not mention it is left out. */
export const SettingsQuery = createContext('')

/** The labels of the options that these controls offer. */
function choicesIn(controls: ReactNode): ReactNode[] {
  return Children.toArray(controls).flatMap((control) => {
    if (!isValidElement<{ options?: { label?: ReactNode }[]; children?: ReactNode }>(control)) return []
    const { options = [], children } = control.props
    return [...options.map(({ label }) => label), ...choicesIn(children)]
  })
}

/** One setting or item: its words, then its controls. */
export function Row({
  label,
  description,
  children,
}: {
  label: ReactNode
  description?: ReactNode
  children?: ReactNode
}): ReactNode {
  if (!useMatch(use(SectionTitle), label, description, ...choicesIn(children))) return null
  return (
    <div className={css.row} data-setting>
      <div className={css.words}>
        <div className={css.label}>{label}</div>
        {description && <div className={classes(css.muted, css.small)}>{description}</div>}
      </div>
      {children && <div className={css.controls}>{children}</div>}
    </div>
  )
}

/** A tab's content as a column to read, like a page of the settings. */
export function PageView({ title, action, children }: Omit<SectionProps, 'description' | 'button'>): ReactNode {
  return (
    <ScrollBox className={css.scroller} label={title}>
      <div className={css.page}>
        <Stack direction="row" justify="space-between" wrap>
          <h1 className={css.pageTitle}>{title}</h1>
          {action}
        </Stack>
        {children}
      </div>
    </ScrollBox>
  )
}

interface DisclosureProps {
  summary: ReactNode
  defaultOpen?: boolean
  open?: boolean
  onOpenChange?(open: boolean): void
  /** Drawn only while open. */
  children: ReactNode
}

export function Disclosure({ summary, children, ...state }: DisclosureProps): ReactNode {
  return (
    <Collapsible.Root {...state}>
      <Collapsible.Trigger className={css.summary}>
        <ChevronRight className={css.chevron} />
        {summary}
      </Collapsible.Trigger>
      <Collapsible.Content className={css.details}>{children}</Collapsible.Content>
    </Collapsible.Root>
  )
}

/** A path, key or command within a line. */
export function Code({ children }: { children: ReactNode }): ReactNode {
  return <code className={css.code}>{children}</code>
}

/** Secondary text. */
export function Muted({ children }: { children: ReactNode }): ReactNode {
  return <span className={css.muted}>{children}</span>
}

/** A button of the status bar. It can be the trigger of a `Menu`. */
export function StatusItem({ className, ...rest }: ComponentProps<'button'>): ReactNode {
  return <button type="button" className={classes(css.statusItem, className)} {...rest} />
}
