import { app, BrowserWindow, dialog, Menu, nativeImage, Notification, powerSaveBlocker, Tray } from 'electron'
import type { RunningWork, SessionNotice } from '#sdk'
import { shipped } from '../kernel/places.ts'
import { showWindow } from './window.ts'

const TRAY_ICON_SIZE = 20

/** Work that goes on whether or not a window is open. */
export class Background {
  private work: RunningWork | null = null
  private keepingAwake?: number
  private tray?: Tray
  /** A notification that is collected no longer hears its click. */
  private readonly notifications = new Map<string, Notification>()

  setWork(work: RunningWork | null): void {
    this.work = work
    this.tray?.setToolTip(work?.summary ?? 'Bridle')
    if (work) this.keepingAwake ??= powerSaveBlocker.start('prevent-app-suspension')
    else if (this.keepingAwake !== undefined) {
      powerSaveBlocker.stop(this.keepingAwake)
      this.keepingAwake = undefined
    }
  }

  notify({ title, body, cwd, sessionId }: SessionNotice): void {
    if (!Notification.isSupported()) return
    this.notifications.get(sessionId)?.close()
    const notification = new Notification({ title, body }).on('click', () => showWindow(cwd, sessionId))
    this.notifications.set(sessionId, notification)
    notification.show()
  }

  /** Stays in the tray until a window opens again. Returns false if there is no work to stay for. */
  enterTray(): boolean {
    const { work } = this
    if (!work) return false
    const icon = nativeImage.createFromPath(shipped('resources/icons/icon.png')).resize({ width: TRAY_ICON_SIZE })
    const tray = (this.tray = new Tray(icon).on('click', () => showWindow()))
    tray.setToolTip(work.summary)
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: work.show, click: () => showWindow() },
        { label: work.quit, click: () => app.quit() },
      ]),
    )
    app.once('browser-window-created', () => {
      tray.destroy()
      this.tray = undefined
    })
    return true
  }

  async confirmQuit(): Promise<boolean> {
    const { work } = this
    if (!work) return true
    const question = {
      type: 'question' as const,
      title: 'Bridle',
      message: work.summary,
      detail: work.consequence,
      buttons: [work.quit, work.cancel],
      defaultId: 1,
      cancelId: 1,
    }
    const [window] = BrowserWindow.getAllWindows()
    const { response } = await (window ? dialog.showMessageBox(window, question) : dialog.showMessageBox(question))
    return response === 0
  }
}
