// A parsed page as React elements. Only the elements and attributes that are named here get through.
import { Square, SquareCheck } from 'lucide-react'
import { createElement, type CSSProperties, Fragment, type ReactNode } from 'react'
import {
  Code,
  Fence,
  InsideLink,
  Link,
  MarkdownImage,
  proseStyles,
  ScrollBox,
  unmaskFormulas,
  withFormulas,
} from '#sdk/ui'
import { type Target, targetOf } from './markdown-address.ts'
import { createSlugger, htmlOf } from './markdown-html.ts'
import { t } from './messages.ts'

const KEPT =
  /^(b|blockquote|caption|dd|del|details|div|dl|dt|em|h[1-6]|i|ins|kbd|li|mark|ol|p|s|small|span|strong|sub|summary|sup|tbody|td|tfoot|th|thead|tr|u|ul)$/
/** Of any other element, the content is kept. */
const DROPPED = /^(iframe|noscript|object|script|style|svg|template|textarea|title)$/
const TABLE_PART = /^(table|tbody|tfoot|thead|tr)$/

interface Page {
  path: string
  open(this: void, target: Target): void
}

function lengthOf(value: string | null): string | number | undefined {
  if (value?.endsWith('%')) return value
  return Number.parseInt(value ?? '') || undefined
}

export function drawMarkdown(text: string, { path, open }: Page): ReactNode {
  const slugOf = createSlugger()

  function drawChildren(parent: Element): ReactNode {
    const nodes = TABLE_PART.test(parent.localName) ? parent.children : parent.childNodes
    return [...nodes].map((node, index) => (
      <Fragment key={index}>
        {node instanceof Element ? drawElement(node) : node instanceof Text && withFormulas(node.data)}
      </Fragment>
    ))
  }

  function drawLink(element: Element, href: string): ReactNode {
    const target = targetOf(href, path)
    if (!target) return <Link href={href}>{drawChildren(element)}</Link>
    return (
      <a
        className={proseStyles.link}
        href={href}
        onClick={(event) => (event.preventDefault(), open(target))}
        onAuxClick={(event) => event.preventDefault()}
      >
        <InsideLink value>{drawChildren(element)}</InsideLink>
      </a>
    )
  }

  function drawElement(element: Element): ReactNode {
    const { localName: tag } = element
    const attribute = (name: string): string => unmaskFormulas(element.getAttribute(name) ?? '')
    const plainText = (): string => unmaskFormulas(element.textContent)
    const anchor = attribute('id') || attribute('name') || undefined
    switch (tag) {
      case 'br':
      case 'hr':
        return createElement(tag)
      case 'a':
        return (
          <span data-anchor={anchor}>
            {attribute('href') ? drawLink(element, attribute('href')) : drawChildren(element)}
          </span>
        )
      case 'img': {
        const [width, height] = ['width', 'height'].map((name) => lengthOf(element.getAttribute(name)))
        const src = attribute('src')
        return (
          <MarkdownImage
            src={src}
            path={targetOf(src, path)?.path}
            alt={attribute('alt')}
            width={width}
            height={height}
          />
        )
      }
      case 'pre': {
        const language = /language-(\S+)/.exec(element.firstElementChild?.getAttribute('class') ?? '')?.[1]
        return <Fence code={plainText().replace(/\n$/, '')} language={language} />
      }
      case 'code':
        return <Code>{plainText()}</Code>
      case 'input':
        if (attribute('type') !== 'checkbox') return null
        return element.hasAttribute('checked') ? (
          <SquareCheck aria-label={t('done')} />
        ) : (
          <Square aria-label={t('notDone')} />
        )
      case 'table':
        return (
          <ScrollBox className={proseStyles.table}>
            <table>{drawChildren(element)}</table>
          </ScrollBox>
        )
    }
    if (!KEPT.test(tag)) return !DROPPED.test(tag) && drawChildren(element)
    const isTask = tag === 'li' && element.querySelector(':scope > input, :scope > p > input')
    const props = {
      'data-anchor': anchor,
      'data-slug': /^h\d$/.test(tag) ? slugOf(plainText()) : undefined,
      className: isTask ? proseStyles.task : undefined,
      style: { textAlign: /^(left|center|right)$/.exec(attribute('align'))?.[0] } as CSSProperties,
      start: Number(attribute('start')) || undefined,
      colSpan: Number(attribute('colspan')) || undefined,
      rowSpan: Number(attribute('rowspan')) || undefined,
      open: element.hasAttribute('open') || undefined,
    }
    return createElement(tag, props, drawChildren(element))
  }

  // A document of the parser's runs no script and loads nothing.
  return drawChildren(new DOMParser().parseFromString(`<body>${htmlOf(text)}`, 'text/html').body)
}
