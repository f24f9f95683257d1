import { type ReactNode, useState } from 'react'
import type { AttachmentRef } from '../messages.ts'
import css from './attachment-image.module.css'
import { Spinner } from './button.tsx'
import { Dialog } from './dialog.tsx'
import { Badge } from './feedback.tsx'
import { useCall } from './hooks.ts'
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
  const { value, error } = useCall('attachments.read', { id })
  const [enlarged, setEnlarged] = useState(false)

  if (error) return <Badge tone="error">{t('imageMissing')}</Badge>
  if (!value) {
    return (
      <div className={css.frame} style={{ height, width: height }}>
        <Spinner />
      </div>
    )
  }
  const image = <img className={css.image} src={`data:${mediaType};base64,${value.base64}`} alt={name} />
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
