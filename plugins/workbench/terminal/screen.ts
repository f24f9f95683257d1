// xterm, wired to a terminal in the kernel. Loaded when the first one is shown.
import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { SearchAddon } from '@xterm/addon-search'
import { Unicode11Addon } from '@xterm/addon-unicode11'
import { WebLinksAddon } from '@xterm/addon-web-links'
import { Terminal } from '@xterm/xterm'
import { type Actions, type DesktopBridge, IS_MAC, shortcutOf, type WindowServices } from '#sdk/ui'
import { fileLinks } from './file-links.ts'
import { t } from './messages.ts'
import { currentTheme, token } from './theme.ts'

const SCROLLBACK_LINES = 5000
const ESCAPE = '\u001b'
const RESET = `${ESCAPE}c`
/** Control with a letter belongs to the shell, but for these two, as in VS Code. */
const WORKBENCH_LETTERS = ['Mod+P', 'Mod+J']

export interface Screen {
  terminal: Terminal
  search: SearchAddon
  paste(): Promise<void>
  dispose(): void
}

function belongsToWorkbench(event: KeyboardEvent, actions: Actions): boolean {
  const shortcut = shortcutOf(event) ?? ''
  const isControlKey = (IS_MAC ? /^Ctrl\+[A-Z\\]$/ : /^Mod\+[A-Z\\]$/).test(shortcut)
  return actions.boundTo(event) !== undefined && (!isControlKey || WORKBENCH_LETTERS.includes(shortcut))
}

function openLink(_event: MouseEvent, url: string): void {
  window.open(url, '_blank', 'noreferrer')
}

export function openScreen(
  element: HTMLElement,
  id: string,
  { kernel, actions }: WindowServices,
  onFind: () => void,
): Screen {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: token('--font-mono'),
    fontSize: 13,
    scrollback: SCROLLBACK_LINES,
    minimumContrastRatio: 4.5,
    theme: currentTheme(),
    linkHandler: { activate: openLink },
  })
  const fit = new FitAddon()
  const search = new SearchAddon()
  for (const addon of [fit, search, new Unicode11Addon(), new WebLinksAddon(openLink)]) terminal.loadAddon(addon)
  terminal.unicode.activeVersion = '11'
  terminal.registerLinkProvider(fileLinks(terminal, (place) => actions.run('file.open', place)))
  terminal.open(element)
  terminal.textarea?.setAttribute('aria-label', t('input'))

  terminal.attachCustomKeyEventHandler((event) => {
    const own = { 'Mod+F': onFind, 'Mod+Shift+C': () => void navigator.clipboard.writeText(terminal.getSelection()) }
    const act = own[shortcutOf(event) as keyof typeof own]
    if (!act) return !belongsToWorkbench(event, actions)
    event.preventDefault()
    if (event.type === 'keydown') act()
    return false
  })

  // A lost connection means a lost terminal, and the window says so by itself.
  const ignore = (): void => {}
  const viewer = crypto.randomUUID()
  let replaying = false
  terminal.onData((text) => {
    // The queries in a replay were answered when they were asked. What the user types meanwhile goes through.
    if (!(replaying && text.startsWith(ESCAPE))) kernel.call('terminal.write', { id, text }).catch(ignore)
  })
  const unwatch = kernel.watch('terminal.output', { id, viewer }, ({ text, replay }) => {
    if (!replay)
      return terminal.write(
        text,
        () => void kernel.call('terminal.drawn', { id, viewer, chars: text.length }).catch(ignore),
      )
    replaying = text !== ''
    terminal.write(RESET + text, () => (replaying = false))
  })

  function resize(): void {
    if (element.clientHeight === 0) return
    fit.fit()
    kernel.call('terminal.resize', { id, columns: terminal.cols, rows: terminal.rows }).catch(ignore)
  }

  resize()
  const sizes = new ResizeObserver(resize)
  sizes.observe(element)
  const themes = new MutationObserver(() => (terminal.options.theme = currentTheme()))
  themes.observe(document.documentElement, { attributeFilter: ['data-theme'] })

  return {
    terminal,
    search,
    async paste() {
      terminal.focus()
      // The desktop app lets no page read the clipboard.
      const { bridle: bridge } = window as { bridle?: DesktopBridge }
      if (bridge) bridge.paste()
      else terminal.paste(await navigator.clipboard.readText())
    },
    dispose() {
      unwatch()
      sizes.disconnect()
      themes.disconnect()
      terminal.dispose()
    },
  }
}
