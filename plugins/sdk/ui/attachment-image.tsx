import { type ReactNode, useEffect, useState } from 'react'
import type { AttachmentRef } from '../messages.ts'
import css from './attachment-image.module.css'
import { Spinner } from './button.tsx'
import { Dialog } from './dialog.tsx'
import { Badge } from './feedback.tsx'
import { useWindow } from './hooks.ts'
import { t } from './kit-messages.ts'

/** A stored image as a thumbnail that opens to its full size. Its height is fixed, so loading it moves nothing. */
export function AttachmentImage({
  attachment,
  height = 120,
}: {
  attachment: AttachmentRef
  height?: number
}): ReactNode {
  const { id, mediaType, name = t('image') } = attachment
  const { kernel } = useWindow()
  const [loaded, setLoaded] = useState<{ id: string; base64?: string }>()
  const [enlarged, setEnlarged] = useState(false)

  useEffect(() => {
    kernel.call('attachments.read', { id }).then(
      ({ base64 }) => setLoaded({ id, base64 }),
      () => setLoaded({ id }),
    )
  }, [kernel, id])

  if (loaded?.id !== id) {
    return (
      <div className={css.frame} style={{ height, width: height }}>
        <Spinner />
      </div>
    )
  }
  if (!loaded.base64) return <Badge tone="error">{t('imageMissing')}</Badge>
  const image = <img className={css.image} src={`data:${mediaType};base64,${loaded.base64}`} alt={name} />
  return (
    <>
      <button type="button" className={css.frame} style={{ height }} onClick={() => setEnlarged(true)}>
        {image}
      </button>
      {enlarged && (
        <Dialog size="lg" title={name} onClose={() => setEnlarged(false)}>
          {image}
        </Dialog>
      )}
    </>
  )
}
