import { app, BrowserWindow, dialog, Menu, nativeImage, Notification, powerSaveBlocker, Tray } from 'electron'
import type { RunningWork, SessionNotice, Standby } from '#sdk'
import { translate } from '#sdk/shared/labels'
import { followLanguageSetting } from '../kernel/language.ts'
import { shipped } from '../kernel/places.ts'
import { showWindow } from './window.ts'

const TRAY_ICON_SIZE = 20

/** For a tray that the kernel has nothing to say in, as at login. */
const IDLE: Standby = { summary: 'Bridle', show: 'Show Bridle', quit: 'Quit' }

/** Work that goes on whether or not a window is open. */
export class Background {
  private work: RunningWork | null = null
  private standby: Standby | null = null
  private keepingAwake?: number
  private tray?: Tray
  /** A notification that is collected no longer hears its click. */
  private readonly notifications = new Map<string, Notification>()
  private readonly unseen = new Set<string>()

  setWork(work: RunningWork | null): void {
    this.work = work
    void this.labelTray()
    if (work) this.keepingAwake ??= powerSaveBlocker.start('prevent-app-suspension')
    else if (this.keepingAwake !== undefined) {
      powerSaveBlocker.stop(this.keepingAwake)
      this.keepingAwake = undefined
    }
  }

  setStandby(standby: Standby | null): void {
    this.standby = standby
    void this.labelTray()
  }

  notify({ title, body, cwd, sessionId }: SessionNotice): void {
    this.markIcon(sessionId)
    if (!Notification.isSupported()) return
    this.notifications.get(sessionId)?.close()
    const notification = new Notification({ title, body }).on('click', () => showWindow(cwd, sessionId))
    this.notifications.set(sessionId, notification)
    notification.show()
  }

  /** Whether there is work to stay for, now or later. */
  get isNeeded(): boolean {
    return Boolean(this.work ?? this.standby)
  }

  /** Stays in the tray until a window opens. */
  enterTray(): void {
    const icon = nativeImage.createFromPath(shipped('resources/icons/icon.png')).resize({ width: TRAY_ICON_SIZE })
    const tray = (this.tray = new Tray(icon).on('click', () => showWindow()))
    void this.labelTray()
    app.once('browser-window-created', () => {
      tray.destroy()
      this.tray = undefined
    })
  }

  async confirmQuit(): Promise<boolean> {
    const { work } = this
    if (!work) return true
    await followLanguageSetting(app.getLocale())
    const question = {
      type: 'question' as const,
      title: 'Bridle',
      message: translate(work.summary),
      detail: translate(work.consequence),
      buttons: [translate(work.quit), translate(work.cancel)],
      defaultId: 1,
      cancelId: 1,
    }
    const [window] = BrowserWindow.getAllWindows()
    const { response } = await (window ? dialog.showMessageBox(window, question) : dialog.showMessageBox(question))
    return response === 0
  }

  /** macOS shows no notification of an unsigned app, so its icon in the Dock also counts the sessions that have news. */
  private markIcon(sessionId: string): void {
    const { dock } = app
    if (!dock || BrowserWindow.getFocusedWindow()) return
    if (this.unseen.size === 0) app.once('browser-window-focus', () => (this.unseen.clear(), dock.setBadge('')))
    dock.setBadge(String(this.unseen.add(sessionId).size))
    dock.bounce()
  }

  private async labelTray(): Promise<void> {
    if (!this.tray) return
    await followLanguageSetting(app.getLocale())
    const { summary, show, quit } = this.work ?? this.standby ?? IDLE
    this.tray?.setToolTip(translate(summary))
    this.tray?.setContextMenu(
      Menu.buildFromTemplate([
        { label: translate(show), click: () => showWindow() },
        { label: translate(quit), click: () => app.quit() },
      ]),
    )
  }
}
