// Serves a workspace's files to a page.
import { isUtf8 } from 'node:buffer'
import { extname, posix } from 'node:path'
import mime from 'mime'
import { BridleError, type Context, type FsTarget, type PageFile } from '#sdk'
import { resolveFor } from '#sdk/shared/call-target'
import { CARD_HOST, pathIn, urlOfFile, WORKSPACE_HOST } from './addresses.ts'
import type { Rights } from './rights.ts'

const MAX_FILE_BYTES = 256 * 1024 * 1024
const MAX_FOLLOWED = 1000
const TEXT = /^text\/|json$|xml$/
const SOURCES = /^\.([cm]?ts|[jt]sx|glsl|frag|vert|wgsl)$/i

export class PageFiles {
  /** The folder of the file that was opened, as in its address. */
  private home = '.'
  /** Takes the place of a file, as an editor's unsaved text does. */
  unsaved?: { path: string; text: string }
  /** Hears of each file that is looked for, whether or not it is there. */
  onSought?: (file: FsTarget) => void
  /** Those files by their real paths, with the versions that the page got. */
  readonly sought = new Map<string, { target: FsTarget; version?: string }>()

  constructor(
    private readonly ctx: Context,
    private readonly rights: Rights,
  ) {}

  locate(path: string): Promise<FsTarget> {
    const { agent, workspace } = this.rights.owner
    return agent ? resolveFor(agent, path) : workspace.fs.resolve(path, { cwd: workspace.root })
  }

  async urlOf(path: string): Promise<string> {
    const target = await this.locate(path)
    const isFolder = (await this.rights.owner.workspace.fs.stat(target))?.type === 'directory'
    return urlOfFile(target.displayPath, target.inside).replace(/\/?$/, isFolder ? '/' : '')
  }

  /** Throws unless the address can be opened as a page. */
  async enter(url: URL): Promise<void> {
    await this.at(url, '.')
    this.home = url.hostname === WORKSPACE_HOST ? posix.dirname(`${pathIn(url)}_`) : '.'
  }

  /** The files that are no longer as the page got them. */
  async changed(): Promise<string[]> {
    const { fs } = this.rights.owner.workspace
    const checks = [...this.sought.values()].map(async ({ target, version }) =>
      (await fs.stat(target).catch(() => undefined))?.version === version ? [] : target.displayPath,
    )
    return (await Promise.all(checks)).flat()
  }

  async at(url: URL, home = this.home): Promise<PageFile> {
    const path = pathIn(url)
    if (url.hostname.endsWith(CARD_HOST)) return this.ofCard(url.hostname.slice(0, -CARD_HOST.length), path)
    const name = url.pathname.endsWith('/') ? `${path}index.html` : path
    // A site that was built into `dist` asks for `/assets/a.js`.
    const roots = url.hostname === WORKSPACE_HOST ? ['.', ...foldersUpFrom(home)] : []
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
    const stat = await fs.stat(target).catch(() => undefined)
    if (stat?.type !== 'directory' && this.sought.size < MAX_FOLLOWED) {
      this.sought.set(target.targetKey, { target, version: stat?.version })
      this.onSought?.(target)
    }
    const typed = this.unsaved?.path === target.targetKey ? Buffer.from(this.unsaved.text) : undefined
    const type = typed ? 'file' : stat?.type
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
