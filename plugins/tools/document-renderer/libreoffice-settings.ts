type Settings = Record<string, Record<string, boolean | number | string>>

const SETTINGS: Settings = {
  'Office.Common/Security/Scripting': {
    DisableMacrosExecution: true,
    MacroSecurityLevel: 3,
    DisableActiveContent: true,
    BlockUntrustedRefererLinks: true,
  },
  'Office.Common/Misc': { UseLocking: false, UseOpenCL: false },
  // 1 is "never".
  'Office.Calc/Content/Update': { Link: 1 },
}
const MANUAL_PROXY = 2

/** The `registrymodifications.xcu` of a profile that runs nothing, follows no link, and has a proxy on this port. */
export function settingsXml(proxyPort: number): string {
  const proxies = ['HTTP', 'HTTPS', 'FTP'].flatMap((scheme) => [
    [`ooInet${scheme}ProxyName`, '127.0.0.1'],
    [`ooInet${scheme}ProxyPort`, proxyPort],
  ])
  const all: Settings = {
    ...SETTINGS,
    'Inet/Settings': { ooInetProxyType: MANUAL_PROXY, ...Object.fromEntries(proxies) },
  }
  const items = Object.entries(all).flatMap(([path, values]) =>
    Object.entries(values).map(
      ([name, value]) =>
        `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
    ),
  )
  return `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">${items.join('\n')}</oor:items>`
}
