// A game as the card's data holds it. The kernel writes it, and the page only draws it.

export type Side = 'white' | 'black'
export type Ending = 'checkmate' | 'stalemate' | 'repetition' | 'fifty-moves' | 'material'

/** `promotion` is a piece's letter in lower case. */
export type Move = { san: string; from: string; to: string; promotion?: string }

export type Game = {
  user: Side
  /** In SAN. The rules replay these, and work out the rest. */
  moves: string[]
  /** Why the model made its latest move. */
  explanation?: string
  fen: string
  turn: Side
  legal: Move[]
  last?: Move
  check: boolean
  ending?: Ending
}

export function isModelsTurn({ turn, user, ending }: Game): boolean {
  return !ending && turn !== user
}

/** How many moves are left once the user's latest is taken back, with any reply. Negative if the user has made none. */
export function beforeUsersMove({ moves, turn, user }: Game): number {
  return moves.length - (turn === user ? 2 : 1)
}

/** The latest move with its number, such as `3… Nf6`. */
export function lastMoveOf({ moves }: Pick<Game, 'moves'>): string {
  return `${Math.ceil(moves.length / 2)}${moves.length % 2 ? '.' : '…'} ${moves.at(-1)}`
}
