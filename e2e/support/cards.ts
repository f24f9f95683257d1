import type { FrameLocator, Page } from '@playwright/test'

/** The inside of the foreign page with this title, wherever it is drawn. */
export function cardFrame(page: Page, title: string): FrameLocator {
  return page.frameLocator(`iframe[title="${title}"]`).frameLocator('iframe')
}
