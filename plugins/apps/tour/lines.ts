import { defineMessages, translatorFor } from '#sdk/shared/labels'
import type { Translator } from '#sdk/shared/translator'

const t = defineMessages({
  name: 'Tour (scripted)',
  step1: 'Run the tests',
  step2: 'Find the cause',
  step3: 'Fix it',
  step4: 'Run the tests again',
  intro:
    '**This tour is a script, not a model.** The words are written in advance, but the tools, the files and the approvals are real, and work on a throwaway copy of a small project.\n\nFirst, a plan.',
  runTests: 'Run the tests',
  askToRun: 'I’ll run the tests. A command needs your approval: allow it, or deny it to see what happens.',
  failing: 'One test fails:',
  passing: 'The tests pass already.',
  notRun: 'I have no test result to go by. The tool said:',
  readNext: 'I’ll read the code. Reading inside the folder needs no approval.',
  unread: 'I could not read the file, so the tour stops here. The tool said:',
  noBug: 'The line that this script knows how to fix is not in the file, so I’ll leave it alone.',
  cause: 'Here is the bug: each price is added once, whatever the quantity. You see the diff before anything changes.',
  unedited: 'The edit did not go through, so I’ll stop here and not try another way. The tool said:',
  edited: 'The edit is in. Now the tests, to check it.',
  fixed: 'Fixed: the total now multiplies each price by its quantity, and **all tests pass**.',
  stillFailing: 'The edit is in, but a test still fails:',
  unverified: 'The edit is in, but it is **not verified**, as I have no test result. The tool said:',
  outro:
    'That is the tour. Open any tool row above to see what it did. To give Bridle a task of your own, set up a model in **Settings → Models**, then open your folder.',
  afterwards:
    'I’m only a script, so I can’t answer that. Set up a model in **Settings → Models** and pick it below: it can take over this session.',
  refused: 'That did not go through. The tool said:',
  chartIntro: 'An answer need not be text. This card shows what the bug does to a total.',
  chartTitle: 'Total in cents, by number of teas',
  chartBug: 'With the bug',
  chartFix: 'Price × quantity',
  chartTeas: 'Teas',
  chartAsk: 'What does the bug cost?',
  chartTryIt: 'Move the slider, then press the button: it wakes me, and I answer in the card.',
  chartAnswer: 'On {{teas}} teas, the bug charges {{cents}} cents too little.',
  chartAnswered: 'My answer is in the card.',
  chessMate: 'I’m a script, but I know a mate when the list shows one.',
  chessCapture: 'I’m a script: I take whatever I can, wise or not.',
  chessUsual: 'I’m a script: this is next on my list of common opening moves.',
  chessFirst: 'I’m a script with no idea left, so I play the first legal move.',
  chessPlayed: 'Your move.',
  chessOver: 'The game is over. Thank you for playing.',
  canvasNote: 'Drawn by a script',
  canvasColoured: 'A script can’t read your wish, so I coloured the selection green. One undo takes it back.',
  canvasDrawn: 'A script can’t read your wish, so I drew a note. One undo takes it back.',
  canvasNoBox: 'This script can only colour boxes, and none is selected.',
})

export type Lines = Awaited<ReturnType<typeof t.in>>

/** What the script says, and how it quotes Bridle's own refusals. */
export interface Voice extends Pick<Translator, 'translate'> {
  lines: Lines
}

/** The model id picks the language. */
export async function voiceFor(model: string): Promise<Voice> {
  const language = model === 'zh' ? 'zh' : 'en'
  return { lines: await t.in(language), translate: (await translatorFor(language)).translate }
}
