// Serves a workspace's files to a page.
import { isUtf8 } from 'node:buffer'
import { extname, posix } from 'node:path'
import mime from 'mime'
import { BridleError, type Context, type FsTarget, type PageFile } from '#sdk'
import { resolveFor } from '#sdk/shared/call-target'
import { CARD_HOST, pathIn, urlOfFile, WORKSPACE_HOST } from './addresses.ts'
import type { Rights } from './rights.ts'

const MAX_FILE_BYTES = 256 * 1024 * 1024
const TEXT = /^text\/|json$|xml$/
const SOURCES = /^\.([cm]?ts|[jt]sx|glsl|frag|vert|wgsl)$/i

export class PageFiles {
  /** The folder of the file that was opened, as in its address. */
  private home = '.'
  /** Takes the place of a file, as an editor's unsaved text does. */
  unsaved?: { path: string; text: string }
  /** Hears of each file that is looked for, whether or not it is there. */
  onSought?: (file: FsTarget) => void

  constructor(
    private readonly ctx: Context,
    private readonly rights: Rights,
  ) {}

  locate(path: string): Promise<FsTarget> {
    const { agent, workspace } = this.rights.owner
    return agent ? resolveFor(agent, path) : workspace.fs.resolve(path, { cwd: workspace.root })
  }

  /** The address of a file or a folder that is about to be opened. */
  async enter(path: string): Promise<string> {
    const target = await this.locate(path)
    const isFolder = (await this.rights.owner.workspace.fs.stat(target))?.type === 'directory'
    const url = urlOfFile(target.displayPath, target.inside).replace(/\/?$/, isFolder ? '/' : '')
    this.home = target.inside ? posix.dirname(`${pathIn(new URL(url))}_`) : '.'
    return url
  }

  async at(url: URL): Promise<PageFile> {
    const path = pathIn(url)
    if (url.hostname.endsWith(CARD_HOST)) return this.ofCard(url.hostname.slice(0, -CARD_HOST.length), path)
    const name = url.pathname.endsWith('/') ? `${path}index.html` : path
    // A site that was built into `dist` asks for `/assets/a.js`.
    const roots = url.hostname === WORKSPACE_HOST ? ['.', ...foldersUpFrom(this.home)] : []
    for (const each of roots.length > 0 ? roots.map((root) => `./${root}/${name}`) : [name]) {
      const file = await this.read(await this.locate(each), url)
      if (file) return file
    }
    throw new BridleError('FS_NOT_FOUND', 'There is no such file.')
  }

  private async read(target: FsTarget, url: URL): Promise<PageFile | undefined> {
    const { fs } = this.rights.owner.workspace
    const denial = await this.rights.fileDenial(target)
    if (denial) throw new BridleError('PAGE_DENIED', denial)
    this.onSought?.(target)
    const typed = this.unsaved?.path === target.targetKey ? Buffer.from(this.unsaved.text) : undefined
    const type = typed ? 'file' : (await fs.stat(target).catch(() => undefined))?.type
    if (type === 'directory' && !url.pathname.endsWith('/'))
      return {
        bytes: new Uint8Array(),
        mediaType: 'text/html',
        headers: { Refresh: `0; url=${url.href.replace(/(?=[?#]|$)/, '/')}` },
      }
    if (type !== 'file') return undefined
    const bytes = typed ?? (await fs.readBytes(target, undefined, MAX_FILE_BYTES))
    const ending = extname(target.requestedPath)
    const mediaType = (!SOURCES.test(ending) && mime.getType(ending)) || 'text/plain'
    // Any other encoding is left to the file's own declaration, and to the browser.
    return { bytes, mediaType: TEXT.test(mediaType) && isUtf8(bytes) ? `${mediaType}; charset=utf-8` : mediaType }
  }

  private async ofCard(id: string, path: string): Promise<PageFile> {
    const { agent } = this.rights.owner
    const file = agent && (await this.ctx.serial('browser/card-file', agent, id, path))
    if (!file) throw new BridleError('FS_NOT_FOUND', 'There is no such file.')
    return file
  }
}

function foldersUpFrom(folder: string): string[] {
  return folder === '.' ? [] : [folder, ...foldersUpFrom(posix.dirname(folder))]
}
