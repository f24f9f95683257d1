import { defineMessages } from '#sdk/shared/labels'

/** The board's. */
export const t = defineMessages({
  board: 'Chessboard. Arrow keys go from square to square, and Enter picks a piece up or puts it down.',
  white: 'white ',
  black: 'black ',
  p: 'pawn',
  n: 'knight',
  b: 'bishop',
  r: 'rook',
  q: 'queen',
  k: 'king',
  target: 'legal move',
  promote: 'Promote to',
  moves: 'Moves',
  noMoves: 'Drag a piece, or click it and then a square.',
  yourMove: 'Your move',
  check: 'Check. Your move',
  thinking: 'Thinking…',
  stalled: 'The model has not moved',
  won: 'Checkmate. You win',
  lost: 'Checkmate. The model wins',
  stalemate: 'Draw by stalemate',
  repetition: 'Draw by threefold repetition',
  'fifty-moves': 'Draw by the fifty-move rule',
  material: 'Draw by insufficient material',
  illegal: 'That move is not legal. You can play: ',
  confirm: 'Click the square to confirm the move.',
  ask: 'Ask it to move',
  takeBack: 'Take back',
  flip: 'Flip',
  pgn: 'Export PGN',
})

export type Words = Awaited<ReturnType<typeof t.in>>
