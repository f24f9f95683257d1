// The pieces, on a grid of 100. `body` takes the side's colour, and `lines` are drawn on it.

const BASE = 'M27 77h46a4 4 0 0 1 4 4v6H23v-6a4 4 0 0 1 4-4z'
const ball = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`

const SHAPES: Record<string, { body: string[]; lines?: string }> = {
  p: {
    body: [
      'M44 50c0 13-5 21-11 27h34c-6-6-11-14-11-27z',
      ball(50, 33, 12),
      'M39 44h22a3.5 3.5 0 0 1 0 7H39a3.5 3.5 0 0 1 0-7z',
    ],
  },
  r: {
    body: ['M36 41h28l4 36H32z', 'M28 18h11v8h6v-8h10v8h6v-8h11v17l-8 7H36l-8-7z'],
    lines: 'M38 69h24',
  },
  n: {
    body: [
      'M32 77c0-13 13-18 16-30-4 4-9 4-13 6-3 2-4 6-8 6-5 0-10-4-9-9 1-4 7-11 10-18 2-5 6-8 10-10l1-10 8 7 5-6 3 8c16 4 22 25 18 56z',
    ],
    lines: 'M37 33l-1.5 2M25 50l-.5.8M57 30c7 7 10 20 9 38',
  },
  b: {
    body: [
      'M42 63c0 6-4 11-9 14h34c-5-3-9-8-9-14z',
      'M50 21c11 8 17 17 17 26 0 6-3 10-7 13H40c-4-3-7-7-7-13 0-9 6-18 17-26z',
      ball(50, 16, 5),
      'M38 59h24a3 3 0 0 1 0 6H38a3 3 0 0 1 0-6z',
    ],
    lines: 'M50 37v14M44 43h12',
  },
  q: {
    body: [
      'M31 77c1-4 1-7 0-11L17 33l18 18-2-28 12 25 5-30 5 30 12-25-2 28 18-18-14 33c-1 4-1 7 0 11z',
      ball(16, 30, 4.5),
      ball(32, 20, 4.5),
      ball(50, 15, 4.5),
      ball(68, 20, 4.5),
      ball(84, 30, 4.5),
    ],
    lines: 'M37 67q13-4 26 0',
  },
  k: {
    body: [
      'M47 8h6v6h6v6h-6v11h-6V20h-6v-6h6z',
      'M50 28c6 0 9 5 8 11l-8 16-8-16c-1-6 2-11 8-11z',
      'M31 77c1-4 1-7 0-11-7-5-13-11-13-18s6-11 13-11c8 0 15 6 19 14 4-8 11-14 19-14 7 0 13 4 13 11s-6 13-13 18c-1 4-1 7 0 11z',
    ],
    lines: 'M50 53v11M37 67q13-4 26 0',
  },
}

export const isWhite = (letter: string): boolean => letter < 'a'

/** `letter` is as in FEN: capitals are White's. */
export function drawPiece(letter: string): string {
  const { body, lines = '' } = SHAPES[letter.toLowerCase()]!
  const paths = [...body, BASE].map((path) => `<path d="${path}"/>`).join('')
  return `<svg class="${isWhite(letter) ? 'white' : 'black'}" viewBox="0 0 100 100" aria-hidden="true">${paths}<path class="lines" d="${lines}"/></svg>`
}
