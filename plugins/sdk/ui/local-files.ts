import { bytesOfBase64 } from '../shared/decoding.ts'
import type { StoredFile } from '../messages.ts'
import type { WindowServices } from './hooks.ts'
import { t } from './kit-messages.ts'

/** Hands the user a file, as the browser or the desktop does with a download. */
export function downloadText(name: string, text: string): void {
  downloadBytes(name, new TextEncoder().encode(text))
}

export function downloadBytes(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}

export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('load', () => resolve((reader.result as string).split(';base64,')[1] ?? ''))
    reader.addEventListener('error', () => reject(reader.error))
    reader.readAsDataURL(file)
  })
}

/** The user is told if all that is left of it has placeholders for its secrets. */
export async function readAttached(
  { kernel, workbench }: Pick<WindowServices, 'kernel' | 'workbench'>,
  sessionId: string,
  { name, path }: Pick<StoredFile, 'path'> & { name: string },
): Promise<Uint8Array<ArrayBuffer>> {
  const { base64, hasPlaceholders } = await kernel.call('attachedFiles.read', { sessionId, path })
  if (hasPlaceholders) workbench.notify(t('hasPlaceholders', { name }), 'error')
  return bytesOfBase64(base64)
}
