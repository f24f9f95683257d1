import type { ILink, ILinkProvider, Terminal } from '@xterm/xterm'
import type { ActionArguments } from '#sdk/ui'

/** A place in a file, as compilers and test runners print it. */
const PLACE = /(?<![\w:/.])(?!\p{M})((?:[A-Z]:)?[\p{L}\p{M}\p{N}_@./\\-]+\.[a-z]\w*):(\d+)(?::(\d+))?/gu

export function fileLinks(terminal: Terminal, open: (place: ActionArguments['file.open']) => void): ILinkProvider {
  return {
    provideLinks(y, respond) {
      const line = terminal.buffer.active.getLine(y - 1)
      // A wide character takes two cells, so each position in the text is mapped to its cell.
      const cells = Array.from({ length: line?.length ?? 0 }, (_, x) => line!.getCell(x)!).map((cell) =>
        cell.getWidth() === 0 ? '' : cell.getChars() || ' ',
      )
      const columns = cells.flatMap((chars, x) => Array.from({ length: chars.length }, () => x + 1))
      const links = Array.from(
        cells.join('').matchAll(PLACE),
        ({ 0: text, 1: path = '', 2: row, 3: column = 1, index }): ILink => ({
          text,
          range: { start: { x: columns[index]!, y }, end: { x: columns[index + text.length - 1]!, y } },
          activate: () => open({ path, line: Number(row), column: Number(column) }),
        }),
      )
      respond(links)
    },
  }
}
