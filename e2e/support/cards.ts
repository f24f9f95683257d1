import type { FrameLocator, Page } from '@playwright/test'

/** The inside of the foreign page with this title, wherever it is drawn. A frame that is parked out of sight does not count. */
export function cardFrame(page: Page, title: string): FrameLocator {
  return page.frameLocator(`:not([inert]) > iframe[title="${title}"]`).frameLocator('iframe')
}
