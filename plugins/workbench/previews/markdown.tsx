import { type ReactNode, useEffect, useMemo, useRef } from 'react'
import { createStore, useStore } from 'zustand'
import type { FilePlace } from '#sdk'
import { classes, type FilePreviewProps, type KernelClient, proseStyles, useWindow, type WindowServices } from '#sdk/ui'
import type { Target } from './markdown-address.ts'
import { drawMarkdown } from './markdown-elements.tsx'
import { t } from './messages.ts'
import css from './previews.module.css'

const READER_MOVES = ['wheel', 'pointerdown', 'keydown']

/** The section that a link has asked for, until the preview of its file shows it. */
const wanted = createStore<{ target?: Target }>(() => ({}))

function isFolder(kernel: KernelClient, place: FilePlace): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (listed: boolean) => (): void => (stop(), resolve(listed))
    const stop = kernel.watch('files.list', place, answer(true), answer(false))
  })
}

async function follow({ kernel, actions }: WindowServices, cwd: string, target: Target): Promise<void> {
  const { line, section } = target
  if (await isFolder(kernel, { cwd, path: target.path }))
    return actions.run('file.reveal', { path: target.path.replace(/\/$/, '') })
  const path = await kernel.call('files.locate', { cwd, path: target.path })
  if (line || !/\.(md|markdown)$/i.test(path)) return actions.run('file.open', { path, line })
  wanted.setState({ target: section === undefined ? undefined : { path, section } })
  actions.run('file.preview', { path })
}

function findSection(article: HTMLElement, section: string): Element | undefined {
  const name = section.toLowerCase().replace(/^user-content-/, '')
  const found = [...article.querySelectorAll<HTMLElement>('[data-slug], [data-anchor]')].find(
    ({ dataset }) => dataset.slug === name || dataset.anchor?.toLowerCase() === name,
  )
  return found ?? (/^(top|readme|)$/.test(name) ? article.firstElementChild! : undefined)
}

/** Images and diagrams above it may still be loading, so it is kept in view until the reader moves. */
function keepInView(article: HTMLElement, section: Element): void {
  for (let fold = section.closest('details'); fold; fold = fold.parentElement!.closest('details')) fold.open = true
  const observer = new ResizeObserver(() => section.scrollIntoView())
  observer.observe(article.firstElementChild!)
  for (const move of READER_MOVES) addEventListener(move, () => observer.disconnect(), { once: true, capture: true })
}

export default function MarkdownPreview({ cwd, path, text }: FilePreviewProps): ReactNode {
  const services = useWindow()
  const article = useRef<HTMLElement>(null)
  const target = useStore(wanted, (state) => state.target)

  const content = useMemo(() => {
    function open(to: Target): void {
      if (to.path === path && !to.line) wanted.setState({ target: { ...to } })
      else follow(services, cwd, to).catch(services.workbench.report)
    }
    return drawMarkdown(text, { path, open })
  }, [services, cwd, path, text])

  useEffect(() => {
    if (target?.path !== path) return
    wanted.setState({ target: undefined })
    const { section = '' } = target
    const found = findSection(article.current!, section)
    if (found) keepInView(article.current!, found)
    else services.workbench.notify(t('noSection', { path, section }))
  }, [services, path, target])

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so the keyboard must reach it.
    <article ref={article} className={css.prose} tabIndex={0} aria-label={path}>
      <div className={classes(proseStyles.markdown, css.document)}>{content}</div>
    </article>
  )
}
