// All that needs chess.js. It is loaded with the first game.
import { Chess } from 'chess.js'
import { BridleError } from '#sdk'
import { beforeUsersMove, type Ending, type Game, type Move, type Side } from './game.ts'

function replay(moves: string[]): Chess {
  const chess = new Chess()
  for (const move of moves) chess.move(move)
  return chess
}

function endingOf(chess: Chess): Ending | undefined {
  if (chess.isCheckmate()) return 'checkmate'
  if (chess.isStalemate()) return 'stalemate'
  if (chess.isInsufficientMaterial()) return 'material'
  if (chess.isThreefoldRepetition()) return 'repetition'
  return chess.isDrawByFiftyMoves() ? 'fifty-moves' : undefined
}

const plain = ({ san, from, to, promotion }: Move): Move => ({ san, from, to, promotion })

export function gameAfter(moves: string[], user: Side): Game {
  const chess = replay(moves)
  const ending = endingOf(chess)
  const position = {
    fen: chess.fen(),
    turn: chess.turn() === 'w' ? 'white' : 'black',
    legal: ending ? [] : chess.moves({ verbose: true }).map(plain),
    check: chess.inCheck(),
  } as const
  const last = chess.undo()
  return { user, moves, ...position, last: last ? plain(last) : undefined, ending }
}

/** Without what people add or leave out: the number, marks, `x`, `-` and `=`. */
function bare(move: string): string {
  return move.replaceAll(/^\s*\d*[.…]+|[\s+#!?x=-]/g, '').replaceAll(/[0o]/g, 'O')
}

/** Only a listed move counts: chess.js itself would also take `--`, a pass. */
function findMove({ legal }: Game, written: string): Move | undefined {
  const wanted = bare(written)
  const squares = wanted.replace(/^[KQRBN](?=[a-h]\d[a-h]\d)/, '').toLowerCase()
  return legal.find(({ san, from, to, promotion = '' }) => bare(san) === wanted || from + to + promotion === squares)
}

export function play(game: Game, by: 'user' | 'model', written: string): Game {
  if (game.ending) throw new BridleError('GAME_OVER', `The game is over. ${describe(game)}`)
  if ((game.turn === game.user) !== (by === 'user'))
    throw new BridleError('OUT_OF_TURN', `It is ${game.turn}'s turn, so nothing was played. Wait for that move.`)
  const move = findMove(game, written)
  if (!move)
    throw new BridleError('ILLEGAL_MOVE', `${JSON.stringify(written.slice(0, 20))} is not legal. ${legalIn(game)}`)
  return gameAfter([...game.moves, move.san], game.user)
}

export function takeBack(game: Game): Game {
  const kept = beforeUsersMove(game)
  if (kept < 0) throw new BridleError('NO_MOVE', 'You have no move to take back.')
  return gameAfter(game.moves.slice(0, kept), game.user)
}

function legalIn({ legal }: Game): string {
  return `Legal moves: ${legal.map(({ san }) => san).join(' ')}`
}

const DRAWS = {
  stalemate: 'stalemate',
  repetition: 'threefold repetition',
  'fifty-moves': 'the fifty-move rule',
  material: 'insufficient material',
}

/** Where the game stands, for the model. */
export function describe(game: Game): string {
  const { ending, turn, user, fen } = game
  if (ending === 'checkmate') return `Checkmate: ${turn === user ? 'you win' : 'the user wins'}.`
  if (ending) return `It is a draw by ${DRAWS[ending]}.`
  return turn === user
    ? `FEN ${fen}. The user is to move.`
    : `FEN ${fen}. You are to move, as ${turn}. ${legalIn(game)}`
}

export function pgnOf({ moves, user, turn, ending }: Game): string {
  const chess = replay(moves)
  const decided = turn === 'white' ? '0-1' : '1-0'
  chess.setHeader('Event', 'Casual game')
  chess.setHeader('White', user === 'white' ? 'User' : 'Bridle')
  chess.setHeader('Black', user === 'black' ? 'User' : 'Bridle')
  chess.setHeader('Result', ending === 'checkmate' ? decided : ending ? '1/2-1/2' : '*')
  return `${chess.pgn({ maxWidth: 79 })}\n`
}
