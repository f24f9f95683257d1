import { isWhite } from './page-pieces.ts'

const en = {
  board: 'Chessboard. Arrow keys go from square to square, and Enter picks a piece up or puts it down.',
  white: 'white ',
  black: 'black ',
  pieces: { p: 'pawn', n: 'knight', b: 'bishop', r: 'rook', q: 'queen', k: 'king' } as Record<string, string>,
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
}

const zh: typeof en = {
  board: '棋盘。用方向键选择格子，按回车键拿起或放下棋子。',
  white: '白',
  black: '黑',
  pieces: { p: '兵', n: '马', b: '象', r: '车', q: '后', k: '王' },
  target: '可走',
  promote: '升变为',
  moves: '着法',
  noMoves: '拖动棋子，或先点棋子再点目标格。',
  yourMove: '轮到你了',
  check: '将军，轮到你了',
  thinking: '思考中…',
  stalled: '模型还没有走棋',
  won: '将杀，你赢了',
  lost: '将杀，模型获胜',
  stalemate: '和棋：无子可动',
  repetition: '和棋：三次重复局面',
  'fifty-moves': '和棋：五十回合规则',
  material: '和棋：子力不足',
  illegal: '这步棋不合规则。可以走：',
  confirm: '请点击目标格，确认这步棋。',
  ask: '请它走棋',
  takeBack: '悔棋',
  flip: '翻转',
  pgn: '导出 PGN',
}

export const words = document.documentElement.lang.startsWith('zh') ? zh : en

export function nameOf(letter: string): string {
  return words[isWhite(letter) ? 'white' : 'black'] + words.pieces[letter.toLowerCase()]
}
