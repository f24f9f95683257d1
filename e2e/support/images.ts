import { randomBytes } from 'node:crypto'
import { crc32, deflateSync } from 'node:zlib'

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}

export function blankPng(width: number, height: number): Buffer {
  return greyPng(width, height, () => Buffer.alloc(width))
}

/** It does not compress, so it has about a byte for each pixel. */
export function noisePng(width: number, height: number): Buffer {
  return greyPng(width, height, () => randomBytes(width))
}

function greyPng(width: number, height: number, row: () => Buffer): Buffer {
  const rows = Array.from({ length: height }, () => [Buffer.alloc(1), row()])
  const header = Buffer.alloc(13)
  header.writeUInt32BE(width)
  header.writeUInt32BE(height, 4)
  header[8] = 8
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.concat(rows.flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}
