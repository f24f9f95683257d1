// Finds the stretches of a text that are base64, hex or a dump of bytes. Bytes are strings in Latin-1 here.

interface Form {
  pattern: RegExp
  /** The bytes that a match may stand for, or its first group if it has one. */
  readings(text: string): string[]
}

/** Fewer bytes at the edge of a line could be anything's. */
const EDGE_BYTES = 4

const fromHex = (hex: string): string => Buffer.from(hex, 'hex').toString('latin1')
const fromBase64 = (base64: string): string => Buffer.from(base64, 'base64').toString('latin1')

const FORMS: Form[] = [
  // xxd, hexdump -C and od -tx1, with the column of text that follows.
  {
    pattern: /(?<=\b[\da-f]{6,8}(?::| ) ?|^ )((?:[\da-f]{2} {0,2}){4,16}).*/gm,
    readings: (hex) => [fromHex(hex.replaceAll(' ', ''))],
  },
  // od -c
  {
    pattern: /(?<=\b\d{7}|^)(?: {2}[ \\].| \d{3}){4,16}/gm,
    readings: (cells) => [cells.replaceAll(/...(.)/g, '$1')],
  },
  // Bytes as programs print them: `<Buffer 73 75>`, `0x73, 0x75`, `73-75`, `\x73\x75` and `[115, 117]`.
  {
    pattern: /(?:\b(?:0x)?|\\x)[\da-f]{2}(?:(?:, ?|[ :-]|\\x)(?:0x)?[\da-f]{2}){3,4096}\b/gi,
    readings: (bytes) => [fromHex(bytes.replaceAll(/0x|[^\da-f]/gi, ''))],
  },
  {
    pattern: /\b\d{1,3}(?:(?:,\s{0,12}| {1,3})\d{1,3}){3,4096}\b/g,
    readings: (numbers) => [Buffer.from(numbers.split(/\D+/).map(Number)).toString('latin1')],
  },
  { pattern: /[\da-f]{8,}/gi, readings: (hex) => [fromHex(hex), fromHex(hex.slice(1))] },
  // The data may begin at any character of the stretch, as in a path.
  {
    pattern: /[\w+/-]{6,}={0,2}/g,
    readings: (word) => (/.[A-Z]/.test(word) ? [0, 1, 2, 3].map((skip) => fromBase64(word.slice(skip))) : []),
  },
]

/** Replaces each encoded stretch for whose bytes `placeholderOf` has a placeholder. */
export function replaceEncoded(text: string, placeholderOf: (bytes: string) => string | undefined): string {
  const replace = (rest: string, { pattern, readings }: Form): string =>
    rest.replaceAll(
      pattern,
      (whole, group: unknown) =>
        readings(typeof group === 'string' ? group : whole)
          .map(placeholderOf)
          .find(Boolean) ?? whole,
    )
  return FORMS.reduce(replace, text)
}

/** Encoders wrap their lines anywhere, so a line may hold only the start, the middle or the end of a secret. */
export class SecretPieces {
  private readonly places = new Map<string, { secret: string; at: number; placeholder: string }[]>()

  add(value: string, placeholder: string): void {
    const secret = Buffer.from(value).toString('latin1')
    for (let at = 0; at + EDGE_BYTES <= secret.length; at++) {
      const piece = secret.slice(at, at + EDGE_BYTES)
      this.places.set(piece, [...(this.places.get(piece) ?? []), { secret, at, placeholder }])
    }
  }

  /** Of the secret that runs over the start or the end of these bytes. */
  placeholderAtEdgeOf(bytes: string): string | undefined {
    const head = this.places
      .get(bytes.slice(0, EDGE_BYTES))
      ?.find(({ secret, at }) => bytes.startsWith(secret.slice(at, at + bytes.length)))
    const tail = this.places
      .get(bytes.slice(-EDGE_BYTES))
      ?.find(({ secret, at }) => bytes.endsWith(secret.slice(0, at + EDGE_BYTES)))
    return (head ?? tail)?.placeholder
  }
}
