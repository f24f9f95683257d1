import { type DragEvent, type ReactNode, useState } from 'react'
import { DRAGGED_PATH } from '#sdk/ui'
import css from './chat.module.css'
import { t } from './messages.ts'
import { type Offered, offeredIn } from './offered-files.ts'

interface DropZoneProps {
  onFiles(this: void, files: Offered[]): void
  /** A file of the workspace, dragged from the explorer. */
  onPath(this: void, path: string): void
  children: ReactNode
}

export function DropZone({ onFiles, onPath, children }: DropZoneProps): ReactNode {
  const [over, setOver] = useState(false)

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer.types.some((type) => type === 'Files' || type === DRAGGED_PATH)) return
    event.preventDefault()
    setOver(true)
  }

  function onDragLeave({ currentTarget, relatedTarget }: DragEvent): void {
    if (!currentTarget.contains(relatedTarget as Node | null)) setOver(false)
  }

  function onDrop(event: DragEvent): void {
    const files = offeredIn(event.dataTransfer)
    const path = event.dataTransfer.getData(DRAGGED_PATH)
    setOver(false)
    if (path) {
      event.preventDefault()
      onPath(path)
    } else if (files.length > 0) onFiles(files)
  }

  return (
    <div className={css.chat} onDragOver={onDragOver} onDragLeave={onDragLeave} onDrop={onDrop}>
      {children}
      {over && <div className={css.dropTarget}>{t('drop')}</div>}
    </div>
  )
}
