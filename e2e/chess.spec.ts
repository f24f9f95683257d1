import { expect, test } from './support/app.ts'
import { cardFrame, cardOf, choose } from './support/cards.ts'
import { calling } from './support/script.ts'
import { inspectThemes, send, shoot } from './support/window.ts'

const board = (app) => cardFrame(app.page, app.chess ?? 'Chess')
const square = (app, name) => board(app).getByRole('button', { name: new RegExp(`^${name}(,|$)`) })
const status = (app) => board(app).getByRole('status')
const reply = (move, explanation = `I like ${move}.`) => [calling('chess', { move, explanation }), 'Your turn.']

async function drag(app, from, to) {
  await square(app, from).hover()
  await app.page.mouse.down()
  const { x, y, width } = await square(app, to).boundingBox()
  await app.page.mouse.move(x + width / 2, y + width / 2, { steps: 4 })
  await app.page.mouse.up()
}

async function click(app, ...names) {
  for (const name of names) await square(app, name).click()
}

/** Waits until the model has made this move and ended its turn, so that the chat stands still. */
async function answered(app, move) {
  await expect(board(app).getByRole('listitem').last()).toContainText(move)
  await expect(app.page.getByRole('button', { name: /^(Stop|停止)$/ })).toBeHidden()
}

async function expectWholeBoard(app) {
  await expect(status(app)).toHaveText('Your move')
  for (const name of ['a8', 'h1']) await expect(square(app, name)).toBeInViewport({ ratio: 0.98 })
}

test('a game is played to mate with drags, clicks and keys, across a restart', async ({ launch }) => {
  const app = await launch()
  const { model } = app
  await app.page.setViewportSize({ width: 1280, height: 800 })
  await send(app.page, '/chess')
  await expect(status(app)).toHaveText('Your move')

  await drag(app, 'e2', 'e5')
  await expect(board(app).getByRole('alert')).toHaveText('That move is not legal. You can play: e3, e4')
  expect(model.requests).toEqual([])

  model.script(...reply('f5', 'A <b>gambit</b>: I offer a pawn to pull yours away from the centre.'))
  await drag(app, 'e2', 'e4')
  await answered(app, 'f5')
  await expect(board(app).getByRole('blockquote')).toContainText('1… f5 A <b>gambit</b>')

  await click(app, 'e4')
  await expect(board(app).getByRole('button', { name: /legal move/ })).toHaveCount(2)
  await inspectThemes(app, 'chess')
  model.script('I would play g6.', ...reply('g6'))
  await click(app, 'f5')
  await board(app).getByRole('button', { name: 'Ask it to move' }).click()
  await answered(app, 'g6')

  model.script(...reply('h6'))
  await click(app, 'a2', 'a3')
  await answered(app, 'h6')
  await board(app).getByRole('button', { name: 'Take back' }).click()
  await expect(square(app, 'a2')).toHaveAccessibleName('a2, white pawn')

  await expectWholeBoard(app)
  await expect(app.page.getByRole('tab', { name: 'Chess' })).toHaveCount(2)
  await choose(app.page, 'Chess', 'Put on the board')
  await expect(cardOf(app.page, 'Chess')).toHaveAttribute('data-where', 'board')
  await expectWholeBoard(app)
  await shoot(app, 'chess-on-board')
  await choose(app.page, 'Chess', 'Open as a tab')

  await app.restart()
  await expect(board(app).getByRole('listitem')).toHaveText(['e4f5', 'exf5g6'])
  model.script(...reply('Nf6'), ...reply('Ng8'), ...reply('a6'), 'Well played.')
  await click(app, 'f5')
  for (const key of ['ArrowUp', 'ArrowRight', 'Enter']) await app.page.keyboard.press(key)
  await answered(app, 'Nf6')
  await board(app).getByRole('button', { name: 'Flip' }).click()
  await expect(board(app).getByRole('group').getByRole('button').first()).toHaveAccessibleName('h1, white rook')
  await drag(app, 'g6', 'g7')
  await answered(app, 'Ng8')

  await drag(app, 'g7', 'h8')
  await expect(board(app).getByRole('dialog').getByRole('button')).toHaveCount(4)
  await shoot(app, 'chess-promotion')
  await board(app).getByRole('dialog').getByRole('button', { name: 'white knight' }).click()
  await answered(app, 'gxh8=Na6')
  await drag(app, 'd1', 'h5')
  await expect(status(app)).toHaveText('Checkmate. You win')
  await expect.poll(() => JSON.stringify(model.requests.at(-1))).toContain('Checkmate: the user wins')
  await status(app).scrollIntoViewIfNeeded()
  await shoot(app, 'chess-mate')

  await board(app).getByRole('button', { name: 'Export PGN' }).click()
  await expect(app.page.getByText('chess.pgn')).toBeVisible()
})

test('the model opens as White on a narrow board, in Chinese', async ({ launch }) => {
  const app = await launch({ settings: { language: 'zh' } })
  app.chess = '国际象棋'
  await app.page.setViewportSize({ width: 800, height: 900 })
  app.model.script(
    calling('chess', { user_plays: 'black', move: 'e4', explanation: '占据中心，给象和后让路。' }),
    '请。',
  )
  await send(app.page, '下盘棋吧')
  await expect(status(app)).toHaveText('轮到你了')
  await expect(board(app).getByRole('group').getByRole('button').first()).toHaveAccessibleName('h1, 白车')
  await expect(board(app).getByRole('button', { name: '悔棋' })).toBeDisabled()
  const spareWidth = () =>
    board(app)
      .locator('html')
      .evaluate((root) => innerWidth - root.scrollWidth)
  await expect.poll(spareWidth).toBe(0)
  await shoot(app, 'chess-zh')
})
