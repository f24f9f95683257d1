// What the script does when the user tries a card or the canvas. Like a model, it has only the message to go by.
import { type JsonObject, type Message, textOf } from '#sdk'
import { type Call, quote, say, type Scene } from './beats.ts'
import { TEA_PRICE } from './chart.ts'
import type { Lines } from './lines.ts'

const DEVELOPING = ['e5', 'e4', 'Nf6', 'Nf3', 'Nc6', 'Nc3', 'Bc5', 'Bc4', 'O-O', 'd5', 'd4']
const GREEN = '#b2f2bb'

function* oneCall(lines: Lines, call: Call, done: string): Scene {
  const { isError, text } = yield { text: '', calls: [call] }
  return isError ? say(lines.refused, quote(text)) : done
}

function* onlyWords(words: string): Scene {
  yield* []
  return words
}

function answerChart(text: string, lines: Lines): Scene | undefined {
  const [, id, teas] = /card (c\d+)[^]*"teas=(\d+)"/.exec(text) ?? []
  if (!id) return undefined
  const answer = lines.chartAnswer
    .replace('{{teas}}', String(Number(teas)))
    .replace('{{cents}}', String(TEA_PRICE * (Number(teas) - 1)))
  return oneCall(lines, { name: 'card', args: { id, data: { answer } } }, lines.chartAnswered)
}

function answerChess(text: string, lines: Lines): Scene | undefined {
  const game = /Chess game (c\d+)/.exec(text)?.[1]
  if (!game) return undefined
  const legal = /Legal moves: ([^.]+)/.exec(text)?.[1]?.split(' ')
  if (!legal) return onlyWords(lines.chessOver)
  const choices = [
    [legal.find((move) => move.endsWith('#')), lines.chessMate],
    [legal.find((move) => move.includes('x')), lines.chessCapture],
    [DEVELOPING.find((move) => legal.includes(move)), lines.chessUsual],
    [legal[0], lines.chessFirst],
  ] as [string, string][]
  const [move, explanation] = choices.find(([found]) => found)!
  return oneCall(
    lines,
    { name: 'chess', args: { game, move, explanation } },
    move.endsWith('#') ? lines.chessOver : lines.chessPlayed,
  )
}

function editCanvas(description: string, lines: Lines): Scene {
  const selected = /^Selected:\n((?:\{.*\n?)+)/m.exec(description)?.[1]?.trim().split('\n') ?? []
  const shapes = selected.map((line) => JSON.parse(line) as { id: string; type: string })
  const isBox = ({ type }: { type: string }): boolean => ['rectangle', 'ellipse', 'diamond'].includes(type)
  const note = { id: 'note', type: 'rectangle', x: 0, y: 0, width: 220, height: 80, label: lines.canvasNote }
  if (shapes.length > 0 && !shapes.some(isBox)) return onlyWords(lines.canvasNoBox)
  const replacement: JsonObject[] =
    shapes.length > 0
      ? shapes.map((shape) => ({ id: shape.id, ...(isBox(shape) && { fill: GREEN }) }))
      : [{ ...note, fill: GREEN }]
  const done = shapes.length > 0 ? lines.canvasColoured : lines.canvasDrawn
  return oneCall(lines, { name: 'replace_selection', args: { replacement } }, done)
}

/** The scene that a message starts, if it comes from a card or an editor. */
export function sideScene({ source, content }: Message, lines: Lines): Scene | undefined {
  if (source.kind === 'plugin' && source.plugin === 'cards')
    return answerChart(textOf(content), lines) ?? answerChess(textOf(content), lines)
  const lent = content.filter((block) => block.type === 'text' && block.fileName === 'selection')
  if (lent.length === 0) return undefined
  const description = textOf(lent)
  return /^.*\.excalidraw for you/i.test(description) ? editCanvas(description, lines) : onlyWords(lines.afterwards)
}
