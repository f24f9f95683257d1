// Tells the host what goes wrong in the page.
import { hosted, report } from './page-channel.ts'
import { fileAddressOf, FILES_BASE, LoadError, noNetwork, pathOf } from './page-files.ts'
import { OWN_SOURCE } from './page-modules.ts'

function located({ message, filename, lineno }: ErrorEvent): string {
  if (filename === OWN_SOURCE) return `${message} (line ${lineno})`
  if (!filename.startsWith(`${OWN_SOURCE}/`)) return message
  return `${message} (${pathOf(FILES_BASE + filename.slice(OWN_SOURCE.length + 1))}:${lineno})`
}

/** Without a host, the browser's console has what is thrown. */
function onThrown(event: Event, thrown: unknown, message: string): void {
  if (thrown instanceof LoadError) event.preventDefault()
  else if (hosted()) report(message)
}

export function reportFailures(): void {
  addEventListener('error', (event) => onThrown(event, event.error, located(event)))
  addEventListener('unhandledrejection', (event) => onThrown(event, event.reason, String(event.reason)))
  addEventListener('securitypolicyviolation', ({ blockedURI, effectiveDirective }) => {
    if (/^(frame|object|worker)-src$/.test(effectiveDirective))
      report('A card cannot load a frame, an embedded document or a worker.')
    else if (/^\w+:\/\//.test(blockedURI) && !fileAddressOf(blockedURI)) report(noNetwork(blockedURI))
  })
}
