// The file that starts a program at login on Linux, in the Desktop Entry format.

const STRING_ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/** An argument is read three times: as a string of the file, as a quoted word, and for field codes such as `%f`. */
function quote(argument: string): string {
  const word = `"${argument.replaceAll(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`
  return word.replaceAll(/[\\\n\r\t]/g, (character) => STRING_ESCAPES[character]!)
}

export function autostartEntry(command: string[]): string {
  const exec = command.map(quote).join(' ')
  return ['[Desktop Entry]', 'Type=Application', 'Name=Bridle', `Exec=${exec}`, 'Terminal=false', ''].join('\n')
}

/** The desktop's own settings turn an entry off by adding a line to it. */
export function isSwitchedOff(entry: string): boolean {
  return /^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)/m.test(entry)
}
