import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { protocol } from 'electron'
import mime from 'mime/lite'
import { FRAME_PATH, frameHeaders, windowHeaders } from '#sdk/shared/window-policy'
import { shipped } from '../kernel/places.ts'

export const APP_URL = 'app://bridle/'

/** Has to run before the app is ready. */
export function declareAppScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: 'app', privileges: { standard: true, secure: true, codeCache: true } },
    { scheme: 'frame', privileges: { standard: true, secure: true } },
  ])
}

export function serveWindowFiles(): void {
  const root = pathToFileURL(join(shipped('out/renderer'), '/'))
  protocol.handle('frame', async () => {
    const body = await readFile(new URL(`.${FRAME_PATH}`, root))
    return new Response(body, { headers: { 'Content-Type': 'text/html', ...frameHeaders() } })
  })
  protocol.handle('app', async ({ url }) => {
    const { pathname } = new URL(url)
    const file = new URL(pathname === '/' ? 'index.html' : `.${pathname}`, root)
    const ours = url.startsWith(APP_URL) && file.href.startsWith(root.href)
    const found = ours ? await readFile(file).catch(() => undefined) : undefined
    if (!found) return new Response('Not found', { status: 404 })
    return new Response(found, {
      headers: { 'Content-Type': mime.getType(file.pathname) ?? 'application/octet-stream', ...windowHeaders() },
    })
  })
}
