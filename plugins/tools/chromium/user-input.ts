// What the user does in the tab, passed on to the page.
import { z } from 'zod'
import type { InputOutcome, PointedElement, UserInput } from '#sdk'
import type { Target } from './devtools.ts'
import { cursorAt, describeAt, fill, optionsAt, selectedText } from './in-page.ts'
import { sendKey, touchesClipboard } from './keys.ts'
import { run } from './scripting.ts'
import type { PageWindow } from './windows.ts'

const MOUSE_EVENTS = { down: 'mousePressed', up: 'mouseReleased', move: 'mouseMoved' } as const
/** The middle button pastes on Linux, so it is not passed on. */
const BUTTONS = ['left', 'none', 'right'] as const

const Options = z.array(z.string()).max(1000).optional()
/** A name, and never a picture. */
const Cursor = z
  .string()
  .regex(/^[a-z-]+$/)
  .catch('auto')
const Pointed = z
  .object({
    selector: z.string(),
    html: z.string(),
    box: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
  })
  .optional()

export async function passOn({ target: window, pointer }: PageWindow, input: UserInput): Promise<InputOutcome> {
  switch (input.kind) {
    case 'down':
    case 'up':
    case 'move': {
      const { kind, x, y, buttons, clicks, modifiers } = input
      const options = kind === 'down' && Options.safeParse(await run(window, optionsAt, x, y)).data
      if (options) return { options }
      const held = buttons & 1 ? 'left' : buttons & 2 ? 'right' : 'none'
      const button = kind === 'move' ? held : BUTTONS[input.button]
      const type = MOUSE_EVENTS[kind]
      await pointer.send({ type, x, y, button, buttons, clickCount: clicks, modifiers })
      return kind === 'move' && !buttons ? { cursor: Cursor.parse(await run(window, cursorAt, x, y)) } : {}
    }
    case 'wheel': {
      const { kind: _, ...wheel } = input
      await pointer.send({ type: 'mouseWheel', ...wheel })
      return {}
    }
    case 'keyDown':
    case 'keyUp':
      // The user's clipboard is that of their window, which may be on another machine.
      if (!touchesClipboard(input)) await sendKey(window, input.kind, input)
      return {}
    case 'text':
      await window.send('Input.insertText', { text: input.text })
      return {}
    case 'choose': {
      const expression = `(${String(fill)}).call(document.activeElement, ${JSON.stringify(input.text)})`
      await window.send('Runtime.evaluate', { expression })
      return {}
    }
    case 'copy':
      return { copied: String(await run(window, selectedText)) }
  }
}

export async function elementAt(window: Target, x: number, y: number): Promise<PointedElement | undefined> {
  return Pointed.safeParse(await run(window, describeAt, x, y)).data
}
