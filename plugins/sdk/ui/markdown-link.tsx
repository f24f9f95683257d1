import { createContext, type MouseEvent, type ReactNode, use } from 'react'
import { FileButton, InsideLink } from './file-link.tsx'
import { placeOfAddress } from './file-link-places.ts'
import { WindowContext } from './hooks.ts'
import css from './markdown.module.css'

/** The id of the session that the links inside it belong to. */
export const LinkSession = createContext<string | undefined>(undefined)

/** A web page or an email opens through the `link` slot or outside, and a path in the editor. The rest stays text. */
export function Link({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const slots = use(WindowContext)?.slots
  const sessionId = use(LinkSession)
  if (use(InsideLink)) return children
  if (!/^(https?:\/\/|mailto:)/i.test(href)) {
    const place = placeOfAddress(href)
    return place ? <FileButton place={place}>{children}</FileButton> : children
  }

  function offer(event: MouseEvent<HTMLAnchorElement>): void {
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)
    // The protocol of an address that cannot be parsed is a lone colon.
    if (!plain || !event.currentTarget.protocol.startsWith('http')) return
    if (slots?.entries('link').some((entry) => entry.open(new URL(href), sessionId))) event.preventDefault()
  }

  return (
    <a className={css.link} href={href} title={href} target="_blank" rel="noreferrer" onClick={offer}>
      <InsideLink value>{children}</InsideLink>
    </a>
  )
}
