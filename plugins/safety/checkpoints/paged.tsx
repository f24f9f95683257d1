import { type ReactNode, useState } from 'react'
import { Button } from '#sdk/ui'
import { t } from './messages.ts'

const PAGE = 100

/** A list that may be very long: the `first` few, then a page at a time. */
export function Paged<Item>({
  items,
  first,
  draw,
}: {
  items: Item[]
  first: number
  draw(this: void, item: Item): ReactNode
}): ReactNode {
  const [shown, setShown] = useState(first)
  return (
    <>
      {items.slice(0, shown).map(draw)}
      {items.length > shown && (
        <div>
          <Button variant="ghost" size="sm" onClick={() => setShown(shown + PAGE)}>
            {t('showMore', { count: Math.min(PAGE, items.length - shown) })}
          </Button>
        </div>
      )}
    </>
  )
}
