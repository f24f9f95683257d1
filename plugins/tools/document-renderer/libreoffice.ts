import { once } from 'node:events'
import { constants } from 'node:fs'
import { mkdir, mkdtemp, open, readdir, realpath, rm, writeFile } from 'node:fs/promises'
import { type AddressInfo, createServer } from 'node:net'
import { dirname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { BridleError, type Confinement, type Context, type DocumentBytes } from '#sdk'
import { isProcessRunning } from '#sdk/node/is-running'
import { join } from '#sdk/node/paths'
import { oneLine } from '#sdk/shared'
import { isCompound, isZip } from './formats.ts'
import { settingsXml } from './libreoffice-settings.ts'

const PREFIX = 'libreoffice-'
const MAX_RESULT_MIB = 128
const COMPLAINT_CHARS = 200
const INHERITED = /^(PATH|LANG|LC_\w+|TZ|SystemRoot|SystemDrive|windir|UserProfile|(Local)?AppData)$/i
const USER_FONTS = ['.fonts', '.local/share/fonts', 'Library/Fonts']
/** So that a slide's number is the same here as in the file. */
const WITH_HIDDEN_SLIDES = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'

const WEB_PAGE = /^(\xEF\xBB\xBF)?\s*<[^]*?\b(html|body|table)\b/i
/** Opened as a web page, it would lose its first paragraph in print. */
const AS_TEXT_DOCUMENT = '--infilter=HTML (StarWriter)'

const remove = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined)

/** It runs on this machine, wherever the workspace is, and sees only a copy of the file. One conversion at a time. */
export class LibreOffice {
  /** Its home, kept while the kernel runs, because the first start with a profile is slow. */
  private folder?: string

  constructor(private readonly ctx: Context) {}

  async convert(
    program: string,
    { path, format, bytes }: DocumentBytes,
    to: 'pdf' | 'xlsx',
    signal: AbortSignal,
  ): Promise<Uint8Array> {
    // No setting keeps it from loading the style sheets of a web page.
    if (!isZip(bytes) && !isCompound(bytes) && !(await this.isConfined()))
      throw new BridleError(
        'NO_RENDERER',
        `${path} is a web page or text under this name. To see how it looks, save it as docx or xlsx.`,
      )
    const folder = (this.folder ??= await this.makeFolder())
    const [work, profile] = [join(folder, 'work'), join(folder, 'profile')]
    const settings = join(profile, 'user', 'registrymodifications.xcu')
    const copy = join(work, `document.${format}`)
    // Its proxy, for where there is no sandbox to keep it off the network.
    const deadEnd = createServer((socket) => socket.destroy())
    try {
      await once(deadEnd.listen(0, '127.0.0.1'), 'listening')
      for (const each of [work, dirname(settings), join(folder, 'temp')]) await mkdir(each, { recursive: true })
      await rm(settings, { force: true })
      await writeFile(settings, settingsXml((deadEnd.address() as AddressInfo).port), { flag: 'wx' })
      await writeFile(copy, bytes, { flag: 'wx' })
      const target = format.startsWith('ppt') ? WITH_HIDDEN_SLIDES : to
      const flags = [
        `-env:UserInstallation=${pathToFileURL(profile).href}`,
        '--headless',
        '--norestore',
        '--nolockcheck',
        ...(WEB_PAGE.test(Buffer.from(bytes.subarray(0, 2048)).toString('latin1')) ? [AS_TEXT_DOCUMENT] : []),
      ]
      const complaint = await this.run(
        [program, ...flags, '--convert-to', target, '--outdir', join(work, 'out'), copy],
        folder,
        signal,
      )
      signal.throwIfAborted()
      const result = await readResult(join(work, 'out', `document.${to}`), path)
      if (result) return result
      throw new BridleError(
        'DOCUMENT_DAMAGED',
        `LibreOffice could not open ${path}. It may be damaged, or have a password. ${complaint}`.trim(),
      )
    } catch (error) {
      // A run that was cut short may have left its profile half made.
      await this.close()
      throw error
    } finally {
      deadEnd.close()
      await remove(work)
    }
  }

  async close(): Promise<void> {
    if (this.folder) await remove(this.folder)
    this.folder = undefined
  }

  private async isConfined(): Promise<boolean> {
    return (await this.ctx.get('sandbox')?.status())?.available ?? false
  }

  private async makeFolder(): Promise<string> {
    const parent = join(this.ctx.host.home, 'tmp')
    await mkdir(parent, { recursive: true })
    for (const name of await readdir(parent)) {
      const pid = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length))
      if (pid && !isProcessRunning(pid)) await remove(join(parent, name))
    }
    return realpath(await mkdtemp(join(parent, `${PREFIX}${process.pid}-`)))
  }

  /** Resolves to what it complained of. */
  private async run(argv: string[], folder: string, signal: AbortSignal): Promise<string> {
    const { host, subprocess } = this.ctx
    const temp = join(folder, 'temp')
    const confinement: Confinement = {
      level: 'strict',
      sealed: true,
      writable: [join(folder, 'work'), join(folder, 'profile')],
      readable: [
        dirname(argv[0]!).replace(/\/(program|MacOS)$/, ''),
        ...USER_FONTS.flatMap((name) => (host.env.HOME ? join(host.env.HOME, name) : [])),
      ],
      readOnly: [],
      hidden: [],
      temp,
    }
    const inherited = Object.fromEntries(Object.entries(host.env).filter(([key]) => INHERITED.test(key)))
    const child = await subprocess.spawn(argv, {
      cwd: join(folder, 'work'),
      env: {
        ...inherited,
        HOME: host.env.HOME,
        XDG_CACHE_HOME: temp,
        XDG_CONFIG_HOME: temp,
        TMPDIR: temp,
        TEMP: temp,
        TMP: temp,
      },
      ownEnvOnly: true,
      confinement: (await this.isConfined()) ? confinement : undefined,
      signal,
    })
    const [, complaint] = await Promise.all([endOf(child.stdout), endOf(child.stderr), child.exited])
    return oneLine(complaint.replace(/^.*java.*$/gim, ''), COMPLAINT_CHARS)
  }
}

async function endOf(output: AsyncIterable<string>): Promise<string> {
  let text = ''
  for await (const piece of output) text = (text + piece).slice(-4 * COMPLAINT_CHARS)
  return text
}

async function readResult(file: string, path: string): Promise<Uint8Array | undefined> {
  // A link would lead out of the sandbox.
  if ((await realpath(file).catch(() => undefined)) !== file) return undefined
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined)
  try {
    if (handle && (await handle.stat()).size > MAX_RESULT_MIB * 2 ** 20)
      throw new BridleError(
        'DOCUMENT_TOO_LARGE',
        `${path} is laid out to more than ${MAX_RESULT_MIB} MiB, which is the limit.`,
      )
    return await handle?.readFile()
  } finally {
    await handle?.close()
  }
}
