// The script of the card. It draws the game that the kernel pushes, and asks the kernel for every change.
import type { Json, JsonObject } from '#sdk'
import { beforeUsersMove, type Game, isModelsTurn, lastMoveOf, type Move } from './game.ts'
import { Board } from './page-board.ts'
import { drawPiece } from './page-pieces.ts'
import { nameOf, words } from './page-words.ts'

/** What this page uses of the frame's helper. */
declare const card: {
  data: Game
  onData(listener: (game: Game) => void): void
  call(name: string, args?: JsonObject): Promise<Json | undefined>
  download(name: string, text: string): Promise<void>
}

const WATCH_MS = 700

const part = (id: string): HTMLButtonElement => document.getElementById(id) as HTMLButtonElement
const make = (tag: string, textContent = ''): HTMLElement => Object.assign(document.createElement(tag), { textContent })

const board = new Board(part('board'), card.data, onMove)
let watching: ReturnType<typeof setTimeout> | undefined

function tell(problem: string): void {
  part('problem').textContent = problem
}

async function attempt(work: () => Promise<unknown>): Promise<void> {
  tell('')
  try {
    await work()
  } catch (error) {
    board.select(undefined)
    tell((error as Error).message)
  }
}

function onMove(from: string, to: string): void {
  const ofPiece = card.data.legal.filter((move) => move.from === from)
  const choices = ofPiece.filter((move) => move.to === to)
  if (choices.length === 1 && navigator.userActivation.isActive) return play(choices[0]!)

  board.select(choices.length > 0 ? from : undefined)
  if (choices.length > 1) offerPromotion(choices)
  // A browser vouches for a press for a few seconds only, and a drag can outlast that.
  else if (choices.length === 1) tell(words.confirm)
  else tell(words.illegal + (ofPiece.length > 0 ? ofPiece : card.data.legal).map(({ san }) => san).join(', '))
}

function play({ san }: Move): void {
  void attempt(() => card.call('move', { move: san }))
}

function offerPromotion(choices: Move[]): void {
  const buttons = ['q', 'r', 'b', 'n'].map((piece) => {
    const letter = card.data.user === 'white' ? piece.toUpperCase() : piece
    const button = Object.assign(make('button'), { innerHTML: drawPiece(letter), ariaLabel: nameOf(letter) })
    button.addEventListener('click', () => play(choices.find(({ promotion }) => promotion === piece)!))
    return button
  })
  part('promotion').replaceChildren(...buttons)
  part('promotion').hidden = false
  part('board').inert = true
  buttons[0]!.focus()
}

function closePromotion(): void {
  if (part('promotion').hidden) return
  part('promotion').hidden = true
  part('board').inert = false
  board.select(undefined)
  board.focus()
}

function statusOf({ ending, turn, user, check }: Game, thinking: boolean): string {
  if (ending === 'checkmate') return turn === user ? words.lost : words.won
  if (ending) return words[ending]
  if (turn === user) return check ? words.check : words.yourMove
  return thinking ? words.thinking : words.stalled
}

/** Whether the model is at work is asked, not logged: no crash or fork can then leave it thinking for ever. */
function showStatus(thinking: boolean): void {
  const game = card.data
  const waits = isModelsTurn(game)
  const status = statusOf(game, thinking)
  if (part('status').textContent !== status) part('status').textContent = status
  Object.assign(part('status').dataset, { turn: game.ending ? '' : game.turn, thinking: waits && thinking })
  part('ask').hidden = !waits || thinking
  clearTimeout(watching)
  if (waits && thinking)
    watching = setTimeout(async () => {
      const answer = await card.call('is-thinking').catch(() => false)
      if (game === card.data) showStatus(answer === true)
    }, WATCH_MS)
}

function showMoves({ moves, turn, user, explanation }: Game): void {
  const rows = moves.flatMap((white, index) => {
    if (index % 2 === 1) return []
    const row = make('li')
    row.append(...[white, ...moves.slice(index + 1, index + 2)].map((san) => make('span', san)))
    return row
  })
  part('moves').replaceChildren(...rows)
  part('moves').scrollTop = part('moves').scrollHeight

  const explained = lastMoveOf({ moves: turn === user ? moves : moves.slice(0, -1) })
  part('explanation').replaceChildren(...(explanation ? [make('strong', explained), ` ${explanation}`] : []))
}

const BUTTONS = {
  ask: () => card.call('ask').then(() => showStatus(true)),
  takeBack: () => card.call('take-back'),
  flip: async () => board.flip(),
  pgn: async () => card.download('chess.pgn', (await card.call('pgn')) as string),
}
for (const id of Object.keys(BUTTONS) as (keyof typeof BUTTONS)[]) {
  part(id).textContent = words[id]
  part(id).addEventListener('click', () => void attempt(BUTTONS[id]))
}
part('board').ariaLabel = words.board
part('moves').ariaLabel = words.moves
part('moves').dataset.empty = words.noMoves
part('promotion').ariaLabel = words.promote
part('promotion').addEventListener('pointerdown', ({ target }) => target === part('promotion') && closePromotion())
addEventListener('keydown', ({ key }) => key === 'Escape' && closePromotion())

card.onData((game) => {
  closePromotion()
  tell('')
  board.show(game)
  showStatus(true)
  showMoves(game)
  part('takeBack').disabled = beforeUsersMove(game) < 0
})
