import { Image, ImageOff } from 'lucide-react'
import { type ReactNode, use, useEffect, useState } from 'react'
import { messageOf } from '../errors.ts'
import type { FilePlace } from '../features/files-rpc.ts'
import { translate } from '../shared/labels.ts'
import { FileButton, InsideLink } from './file-link.tsx'
import { placeOfAddress } from './file-link-places.ts'
import { useFeed, useWindow, WindowContext } from './hooks.ts'
import { t } from './kit-messages.ts'
import { Link } from './markdown-link.tsx'
import css from './markdown.module.css'

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i

interface Size {
  width?: number | string
  height?: number | string
}

interface MarkdownImageProps extends Size {
  src: string
  alt: string
  /** The file that `src` names, if it is not to be read as a path from the open folder. */
  path?: string
}

/** The room that each image last took, so that a row which scrolls back into view does not jump. */
const sizes = new Map<string, Size>()

/** A file is shown. Any other address is a link, and loads nothing. */
export function MarkdownImage({ src, alt, path = placeOfAddress(src)?.path, ...size }: MarkdownImageProps): ReactNode {
  const cwd = use(WindowContext)?.workbench.state.getState().cwd
  if (cwd && path && IMAGE_NAME.test(path)) return <FileImage key={path} cwd={cwd} path={path} alt={alt} {...size} />
  return (
    <Link href={path ?? src}>
      <Image className={css.icon} />
      {alt || t('image')}
    </Link>
  )
}

/** Read again whenever the file changes. */
function useImageData({ cwd, path }: FilePlace): { url?: string; failure?: string } {
  const { kernel } = useWindow()
  const { value: version, error } = useFeed('files.version', { cwd, path })
  const [data, setData] = useState<{ url?: string; failure?: string }>({})

  useEffect(() => {
    if (!version) return
    let wanted = true
    // The browser tells a bitmap's format from its bytes.
    const type = /\.svg$/i.test(path) ? 'svg+xml' : 'png'
    kernel.call('files.bytes', { cwd, path }).then(
      ({ base64 }) => wanted && setData({ url: `data:image/${type};base64,${base64}` }),
      (failure: unknown) => wanted && setData({ failure: messageOf(failure) }),
    )
    return () => void (wanted = false)
  }, [kernel, cwd, path, version])

  if (version === null) return { failure: t('noImage', { path }) }
  return error ? { failure: error.message } : data
}

function FileImage({ cwd, path, alt, width, height }: FilePlace & Size & { alt: string }): ReactNode {
  const { url, failure } = useImageData({ cwd, path })
  const [broken, setBroken] = useState<string>()
  const insideLink = use(InsideLink)
  const key = `${cwd} ${path}`

  if (failure || (url && broken === url)) {
    return (
      <span className={css.noImage} title={alt}>
        <ImageOff className={css.icon} />
        {failure ? translate(failure) : t('badImage', { path })}
      </span>
    )
  }
  if (!url) return <span className={css.image} style={sizes.get(key)} />
  const image = (
    <img
      className={css.image}
      src={url}
      alt={alt || path}
      style={{ width, maxHeight: height ?? (width && 'none') }}
      onLoad={({ currentTarget: shown }) => sizes.set(key, { width: shown.width, height: shown.height })}
      onError={() => setBroken(url)}
    />
  )
  return insideLink ? image : <FileButton place={{ path }}>{image}</FileButton>
}
