const SETTINGS: Record<string, Record<string, boolean | number>> = {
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

const items = Object.entries(SETTINGS).flatMap(([path, values]) =>
  Object.entries(values).map(
    ([name, value]) =>
      `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
  ),
)

/** The `registrymodifications.xcu` of a profile that runs nothing and follows no link. */
export const SETTINGS_XML = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">${items.join('\n')}</oor:items>`
