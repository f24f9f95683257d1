import { expect as base, type Locator } from '@playwright/test'

const MAX_RELOADS = 3

function askingAgain<Matchers extends object>(matchers: Matchers, locator: Locator): Matchers {
  return new Proxy(matchers, {
    get(target, name) {
      const matcher = Reflect.get(target, name)
      if (name === 'not') return askingAgain(matcher as object, locator)
      if (typeof matcher !== 'function') return matcher
      return async (...args: unknown[]) => {
        for (let reloads = 0; ; reloads++) {
          try {
            return await matcher.apply(target, args)
          } catch (error) {
            const isFrameGone = String(error).includes('has been closed') && !locator.page().isClosed()
            if (!isFrameGone || reloads === MAX_RELOADS) throw error
          }
        }
      }
    },
  })
}

/**
 * Playwright's own gives up if a frame's process ends just while it is asked, as when a card reloads. This one asks the
 * frame that has taken its place.
 */
export const expect = new Proxy(base, {
  apply(target, self, args) {
    const matchers = Reflect.apply(target, self, args)
    const [subject] = args
    return subject?.contentFrame && String(subject).includes('.contentFrame()')
      ? askingAgain(matchers, subject)
      : matchers
  },
})
