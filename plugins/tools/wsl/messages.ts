import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  openMore: 'Open a folder in WSL…',
  open: 'Open a folder in WSL',
  about: 'The agent works inside the distribution, and runs commands in its sandbox.',
  distribution: 'Distribution',
  looking: 'Looking for distributions…',
  none: 'No distribution is installed',
  'none.hint': 'Run wsl --install in a terminal, then come back.',
  folder: 'Folder',
  folderHint: 'A path in that distribution. ~ is your home folder there.',
  submit: 'Open',
  lead: 'Tools, commands and terminals run in this distribution of WSL.',
  'off.unconfined':
    'Any limit on a command outside the sandbox. It can reach your Windows drives and start Windows programs.',
  'off.hosts': 'The hosts that policy.yaml denies, outside the sandbox. Only the words of a command are checked there.',
  'off.settings': 'The folder’s own settings and MCP servers. Yours run on this machine.',
  'off.plugins': 'Installed plugins’ access to the folder, and the files beside your own skills.',
  'on.sandbox':
    'The Linux sandbox, while the status bar says that it is on. Windows’ drives, programs and desktop are closed in it.',
  'on.approvals': 'Modes, approvals and policy.yaml. Saved grants hold for this distribution and folder alone.',
  'on.undo': 'Checkpoints and undo.',
  'on.secrets': 'Your keys and the variables of Windows are not passed in.',
})
