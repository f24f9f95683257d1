import { randomUUID } from 'node:crypto'

export interface SecretStore {
  get(name: string): Promise<string | undefined>
  set(name: string, secret: string): Promise<void>
  remove(name: string): Promise<boolean>
}

/** No secret holds a tab. */
const INDEX = /^pieces\t(\w+)\t(\d+)$/

function piecesOf(name: string, entry: string | undefined): string[] {
  const [, edition, count = 0] = INDEX.exec(entry ?? '') ?? []
  return Array.from({ length: Number(count) }, (_, index) => `${name} ${edition} ${index + 1}`)
}

/** Keeps a secret that is too long for one entry in several. Their index is written last, so a failure keeps the old secret. */
export function inPieces(store: SecretStore, maxBytes: number): SecretStore {
  async function removeAll(names: string[]): Promise<void> {
    for (const name of names) await store.remove(name)
  }

  async function get(name: string): Promise<string | undefined> {
    const entry = await store.get(name)
    const pieces = await Promise.all(piecesOf(name, entry).map((piece) => store.get(piece)))
    if (pieces.length === 0) return entry
    if (!pieces.includes(undefined)) return Buffer.from(pieces.join(''), 'base64').toString()
    // Either it was replaced meanwhile, or the user has deleted a piece.
    return (await store.get(name)) === entry ? undefined : get(name)
  }

  async function set(name: string, secret: string): Promise<void> {
    const old = piecesOf(name, await store.get(name))
    const text = Buffer.from(secret).toString('base64')
    const fits = Buffer.byteLength(secret) <= maxBytes
    const entry = fits ? secret : `pieces\t${randomUUID().slice(0, 8)}\t${Math.ceil(text.length / maxBytes)}`
    const pieces = piecesOf(name, entry)
    try {
      for (const [index, piece] of pieces.entries())
        await store.set(piece, text.slice(index * maxBytes, (index + 1) * maxBytes))
      await store.set(name, entry)
    } catch (error) {
      await removeAll(pieces).catch(() => undefined)
      throw error
    }
    await removeAll(old)
  }

  async function remove(name: string): Promise<boolean> {
    await removeAll(piecesOf(name, await store.get(name)))
    return store.remove(name)
  }

  return { get, set, remove }
}
