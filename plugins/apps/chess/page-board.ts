import type { Game } from './game.ts'
import { drawPiece, isWhite } from './page-pieces.ts'
import { nameOf, words } from './page-words.ts'

/** In the order of FEN, which is how White sees them. */
const SQUARES = [8, 7, 6, 5, 4, 3, 2, 1].flatMap((rank) => Array.from('abcdefgh', (file) => file + rank))
const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}
const DRAG_PIXELS = 4

function piecesIn(fen: string): Map<string, string> {
  const letters = fen
    .split(' ')[0]!
    .replaceAll('/', '')
    .replaceAll(/\d/g, (empty) => ' '.repeat(Number(empty)))
  return new Map(SQUARES.flatMap((square, index) => (letters[index] === ' ' ? [] : [[square, letters[index]!]])))
}

/** Draws a game, and turns drags, clicks and keys into a wish to move. It knows no rules. */
export class Board {
  private readonly cells = new Map(SQUARES.map((square) => [square, document.createElement('button')]))
  private pieces = new Map<string, string>()
  private flipped = false
  private selected?: string
  /** The one square that Tab stops at. */
  private cursor: string
  private press?: { square: string; x: number; y: number; dragged: boolean }

  constructor(
    private readonly element: HTMLElement,
    private game: Game,
    private readonly onMove: (from: string, to: string) => void,
  ) {
    this.cursor = game.user === 'white' ? 'e2' : 'e7'
    for (const [square, cell] of this.cells) {
      cell.dataset.square = square
      cell.addEventListener('focus', () => this.moveCursor(square))
      // A click with no count comes from a key or a screen reader.
      cell.addEventListener('click', ({ detail }) => detail === 0 && this.choose(square))
      cell.addEventListener('pointerdown', (event) => this.grab(square, event))
    }
    element.addEventListener('pointermove', (event) => this.drag(event))
    element.addEventListener('pointerup', (event) => this.release(event))
    element.addEventListener('pointercancel', () => this.select(undefined))
    element.addEventListener('keydown', (event) => this.onKey(event))
    this.arrange()
  }

  show(game: Game): void {
    const isReply = game.moves.length === this.game.moves.length + 1 && game.turn === game.user
    this.game = game
    this.pieces = piecesIn(game.fen)
    this.select(undefined)
    if (isReply && game.last) this.slide(game.last.from, game.last.to)
  }

  flip(): void {
    this.flipped = !this.flipped
    this.arrange()
  }

  focus(): void {
    this.cells.get(this.cursor)!.focus()
  }

  /** It also puts a dragged piece back. */
  select(square: string | undefined): void {
    this.selected = square
    this.press = undefined
    for (const each of SQUARES) this.draw(each)
  }

  private get order(): string[] {
    return (this.game.user === 'black') === this.flipped ? SQUARES : SQUARES.toReversed()
  }

  private arrange(): void {
    this.element.replaceChildren(...this.order.map((square) => this.cells.get(square)!))
  }

  private isMovable(square: string): boolean {
    const { user, turn, ending } = this.game
    const piece = this.pieces.get(square)
    return !ending && turn === user && piece !== undefined && isWhite(piece) === (user === 'white')
  }

  private draw(square: string): void {
    const { legal, last, check, turn } = this.game
    const cell = this.cells.get(square)!
    const piece = this.pieces.get(square)
    const index = SQUARES.indexOf(square)
    const marks = {
      dark: (index + Math.floor(index / 8)) % 2 === 1,
      last: square === last?.from || square === last?.to,
      check: check && piece === (turn === 'white' ? 'K' : 'k'),
      target: legal.some(({ from, to }) => from === this.selected && to === square),
      movable: this.isMovable(square),
    }
    for (const [mark, on] of Object.entries(marks)) cell.classList.toggle(mark, on)
    cell.tabIndex = square === this.cursor ? 0 : -1
    cell.ariaPressed = marks.movable ? String(square === this.selected) : null
    cell.ariaLabel = [square, piece && nameOf(piece), marks.target && words.target].filter(Boolean).join(', ')
    cell.querySelector('svg')?.removeAttribute('style')
    // A piece that stays is not drawn again, since a finger may be on it.
    if (cell.dataset.piece === (piece ?? '')) return
    cell.dataset.piece = piece ?? ''
    cell.innerHTML = `<i>${square[1]}</i><b>${square[0]}</b>${piece ? drawPiece(piece) : ''}`
  }

  private slide(from: string, to: string): void {
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return
    const [start, end] = [this.cells.get(from)!, this.cells.get(to)!]
    const translate = [`${start.offsetLeft - end.offsetLeft}px ${start.offsetTop - end.offsetTop}px`, '0 0']
    end.querySelector('svg')?.animate({ translate, zIndex: [2, 2] }, { duration: 220, easing: 'ease-out' })
  }

  private choose(square: string): void {
    if (square === this.selected) this.select(undefined)
    else if (this.isMovable(square)) this.select(square)
    else if (this.selected) this.onMove(this.selected, square)
  }

  private grab(square: string, { button, clientX: x, clientY: y, pointerId }: PointerEvent): void {
    if (button !== 0) return
    this.press = { square, x, y, dragged: false }
    this.element.setPointerCapture(pointerId)
  }

  private drag({ clientX: x, clientY: y }: PointerEvent): void {
    const { press } = this
    if (!press || !this.isMovable(press.square)) return
    if (!press.dragged) {
      if (Math.hypot(x - press.x, y - press.y) < DRAG_PIXELS) return
      this.select(press.square)
      this.press = { ...press, dragged: true }
    }
    const cell = this.cells.get(press.square)!
    const { left, top, width } = cell.getBoundingClientRect()
    const translate = `${x - left - width / 2}px ${y - top - width / 2}px`
    Object.assign(cell.querySelector('svg')!.style, { translate, zIndex: 3, scale: 1.1 })
  }

  private release({ clientX: x, clientY: y }: PointerEvent): void {
    const { press } = this
    this.press = undefined
    if (!press) return
    if (!press.dragged) return this.choose(press.square)
    const to = document.elementFromPoint(x, y)?.closest<HTMLElement>('[data-square]')?.dataset.square
    if (to && to !== press.square) this.onMove(press.square, to)
    else this.select(to)
  }

  private moveCursor(square: string): void {
    this.cells.get(this.cursor)!.tabIndex = -1
    this.cells.get(square)!.tabIndex = 0
    this.cursor = square
  }

  private onKey(event: KeyboardEvent): void {
    if (event.key === 'Escape') this.select(undefined)
    const step = STEPS[event.key]
    if (!step) return
    event.preventDefault()
    const index = this.order.indexOf(this.cursor)
    const [column, row] = [(index % 8) + step[0], Math.floor(index / 8) + step[1]]
    if (column >= 0 && column < 8) this.cells.get(this.order[row * 8 + column] ?? '')?.focus()
  }
}
