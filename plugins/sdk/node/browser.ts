// The browser seam, and the sockets by which a page reaches a job.
import type { Duplex } from 'node:stream'
import type { BrowserPage, PageFile, Viewport } from '../features/browser.ts'

/** Nothing if it is known that nobody listens there. */
export type PortConnector = (port: number) => Promise<Duplex | undefined>

/** All that a page can reach. Each is asked at every request. */
export interface PageRules {
  /** Whether Bridle answers for this name itself, by `fileAt`. No other site can load what it serves. */
  serves(hostname: string): boolean
  /** Throws FS_NOT_FOUND, or why the page may not have it. */
  fileAt(url: URL): Promise<PageFile>
  /** A connection that is already made, leave to make one, or nothing. */
  wayTo(hostname: string, port: number): Promise<Duplex | 'network' | undefined>
}

export interface Browser {
  /** Starts on a blank page. Throws NO_BROWSER, with the remedy. */
  open(rules: PageRules, viewport: Viewport): Promise<BrowserPage>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    browser: Browser
  }
}

declare module '../sandbox.ts' {
  interface Confinement {
    /** It has a loopback of its own, which this reaches. */
    onOwnLoopback?(this: void, connect: PortConnector): void
  }
}

declare module '../features/jobs.ts' {
  interface BackgroundJob {
    /** Absent unless it has a loopback of its own. */
    connect?: PortConnector
  }
}

declare module '../workspace.ts' {
  interface Machine {
    /** Reaches the loopback of another machine. */
    readonly connect?: PortConnector
  }
}
