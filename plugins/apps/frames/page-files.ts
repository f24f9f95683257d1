// The page has no network, so each file that it names is asked of its host, and given an address in memory.
import type { CardFile } from '#sdk'
import { bytesOfBase64, decodeAddress } from '#sdk/shared/decoding'
import { askForFile, report } from './page-channel.ts'
import type { PageStart } from './wire.ts'

/** Where the page takes the workspace to be. Nothing is ever requested from there. */
export const FILES_BASE = 'https://card.invalid/'
/** A file may name more files, but a page that polls never comes to rest. */
const SETTLING_ROUNDS = 5
const LABEL = /^blob:[^#]*#(https:.*)/

/** A failure that the host has heard of. */
export class LoadError extends TypeError {}

/** What the browser resolves a relative address against, as in a `Request`. */
const ownFolder = document.baseURI.replace(/[?#].*/, '').replace(/[^/]*$/, '')
const urls = new Map<string, Promise<string>>()
const labelled = new Set<string>()
const underWay = new Set<Promise<unknown>>()
const nativeFetch = fetch
let source: PageStart['files']

export function takeFilesFrom(files: PageStart['files']): void {
  source = files
}

export function failure(message: string): LoadError {
  report(message)
  return new LoadError(message)
}

export function noNetwork(address: string): string {
  return /^(file|[a-z]):/i.test(address)
    ? `${address} was not loaded: give its path relative to the workspace.`
    : `${address} was not loaded: a card has no network.`
}

/** The full address of a file of the workspace. Nothing if what is written means something else. */
export function fileAddressOf(written: string, base: string = FILES_BASE): string | undefined {
  const derived = !labelled.has(written) && LABEL.exec(written)?.[1]
  if (derived) return fileAddressOf(derived)
  if (/^\s*(#|$|data:|blob:)/i.test(written)) return undefined
  const isResolved = ownFolder !== '' && written.startsWith(ownFolder)
  try {
    const { href } = isResolved ? new URL(`./${written.slice(ownFolder.length)}`, FILES_BASE) : new URL(written, base)
    return href.startsWith(FILES_BASE) ? href : undefined
  } catch {
    return undefined
  }
}

export function pathOf(address: string): string {
  return decodeAddress(new URL(address).pathname.slice(1))
}

function blobOf({ base64, mediaType }: CardFile): Blob {
  return new Blob([bytesOfBase64(base64)], { type: mediaType })
}

async function read(path: string): Promise<Blob> {
  if (source === undefined) return blobOf(await askForFile(path))
  if (source === 'served') {
    const response = await nativeFetch(ownFolder + path.split('/').map(encodeURIComponent).join('/'))
    if (!response.ok) throw new Error(await response.text())
    return response.blob()
  }
  if (!Object.hasOwn(source, path)) throw new Error('It was not exported with the card.')
  return blobOf(source[path]!)
}

/** Has `filesSettled` wait for it. */
export function tracked<Result>(work: Promise<Result>): Promise<Result> {
  const done = (): boolean => underWay.delete(work)
  underWay.add(work)
  work.then(done, done)
  return work
}

export async function filesSettled(): Promise<void> {
  for (let round = 0; round < SETTLING_ROUNDS && underWay.size > 0; round++) {
    await Promise.allSettled(underWay)
    await new Promise((resolve) => setTimeout(resolve))
  }
}

/** As it is now. */
export function loadFile(address: string): Promise<Blob> {
  const path = pathOf(address)
  return tracked(
    read(path).catch((error: Error) => {
      throw failure(`${path} was not loaded. ${error.message}`)
    }),
  )
}

/** An address that the browser may load it from. A file that is shown many times is read once. */
export async function urlOfFile(address: string): Promise<string> {
  const { hash } = new URL(address)
  const key = address.replace(/#.*/, '')
  if (!urls.has(key)) {
    const url = loadFile(key).then((blob) => URL.createObjectURL(blob))
    urls.set(key, url)
    url.catch(() => urls.delete(key))
  }
  return (await urls.get(key)) + hash
}

/** It ends in the file's own address, since a library such as Leaflet finds its other files from one in its style sheet. */
export async function labelledUrlOfFile(address: string): Promise<string> {
  const url = await urlOfFile(address)
  if (url.includes('#')) return url
  labelled.add(`${url}#${address}`)
  return `${url}#${address}`
}

export function forgetFiles(): void {
  urls.clear()
}

export function urlOfText(text: string, type: string): string {
  return URL.createObjectURL(new Blob([text], { type: `${type};charset=utf-8` }))
}
