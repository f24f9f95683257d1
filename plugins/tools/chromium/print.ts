import { randomUUID } from 'node:crypto'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { BridleError } from '#sdk'
import { join } from '#sdk/node/paths'
import { PRINTING } from '#sdk/node/printing'
import type { Target } from './devtools.ts'

const POLL_MS = 25
const PIECE_BYTES = 4 * 1024 * 1024

export async function printInChrome(window: Target): Promise<Uint8Array> {
  const { stream } = await window.send('Page.printToPDF', {
    preferCSSPageSize: true,
    printBackground: true,
    transferMode: 'ReturnAsStream',
    marginTop: 0,
    marginRight: 0,
    marginBottom: 0,
    marginLeft: 0,
  })
  const pieces: Buffer[] = []
  for (let isOver = false; !isOver;) {
    const { data, base64Encoded, eof } = await window.send('IO.read', { handle: stream!, size: PIECE_BYTES })
    pieces.push(Buffer.from(data, base64Encoded ? 'base64' : 'utf8'))
    isOver = eof
  }
  window.tell('IO.close', { handle: stream! })
  return Buffer.concat(pieces)
}

export async function printInElectron(profile: string, isClosed: () => boolean): Promise<Uint8Array> {
  const job = join(profile, PRINTING.folder, randomUUID())
  await writeFile(job + PRINTING.request, '')
  let pdf: Buffer | undefined
  while (!pdf && !isClosed()) pdf = await readFile(job + PRINTING.answer).catch(() => sleep(POLL_MS, undefined))
  await rm(job + PRINTING.answer, { force: true })
  if (!pdf?.length) throw new BridleError('PAGE_FAILED', 'The page could not be printed.')
  return pdf
}
