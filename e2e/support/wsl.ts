// A STAND-IN for wsl.exe: no test has run the real one. It takes the arguments and gives the encodings that WSL's source
// shows, and runs the command on this Linux, with a throwaway home and a folder that `findmnt` calls a Windows drive.
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { onPath } from '../launch/machine.ts'
import { writeFiles } from './scene.ts'

export interface WslStandIn {
  /** Holds `wsl.exe`. Its distributions are `Ubuntu`, `Leaky`, whose bubblewrap confines nothing, and `Old`, on WSL 1. */
  folder: string
  userHome: string
  drive: string
  close(this: void): void
}

/** Without `knowsUtf8`, it ignores WSL_UTF8, as the version that comes with Windows 10 does. */
export function standInWsl({ knowsUtf8 = true } = {}): WslStandIn {
  const top = realpathSync(mkdtempSync('/var/tmp/bridle-wsl-'))
  const [folder, userHome, drive] = ['windows', 'home', 'mnt c'].map((name) => join(top, name)) as [
    string,
    string,
    string,
  ]
  const mounts = (root: string): string =>
    `#!/bin/sh\nprintf '%s\\n' '${root} /' '9p ${drive.replaceAll(' ', '\\x20')}'\n`
  const programs = {
    'windows/wsl.exe': String.raw`#!/bin/bash
say() { printf '%s\r\n' "$@" | if ${knowsUtf8} && [ "$WSL_UTF8" = 1 ]; then cat; else iconv -f UTF-8 -t UTF-16LE; fi; }
[ "$*" = '--list --quiet' ] && { say Ubuntu docker-desktop Leaky Old; exit; }
[ "$1 $3 $5" = '--distribution --cd --exec' ] || { say 'Invalid command line argument'; exit 255; }
[ -d "${top}/$2" ] || { say '不存在具有所提供名称的分发。' 'Wsl/Service/WSL_E_DISTRO_NOT_FOUND'; exit 255; }
for name in $(echo "$WSLENV" | tr : ' '); do shared="$shared $name=$(printenv "$name")"; done
cd "$4"; name=$2; shift 5
exec env -i $shared HOME=${userHome} USER=${userInfo().username} SHELL=/bin/bash WSL_DISTRO_NAME=$name WSL_INTEROP=/run/WSL/1_interop PATH=${top}/$name:/usr/bin:/bin "$@"
`,
    'Ubuntu/findmnt': mounts('ext4'),
    'Leaky/findmnt': mounts('ext4'),
    'Leaky/bwrap': `#!/bin/bash
case "$*" in *--chdir*) while [ "$1" != --chdir ]; do shift; done; cd "$2"; while [ "$1" != -- ]; do shift; done; shift; exec "$@";; esac
exec ${onPath('bwrap')} "$@"\n`,
    'Old/findmnt': mounts('wslfs'),
    'mnt c/Windows/tool.exe': '#!/bin/sh\necho ran on Windows\n',
  }
  writeFiles(top, programs)
  for (const name of Object.keys(programs)) chmodSync(join(top, name), 0o755)
  writeFiles(userHome, {
    '.profile': `PATH="${top}/$WSL_DISTRO_NAME:${dirname(rgPath)}:$PATH:${drive}/Windows"\n. ~/.bashrc\n`,
    '.bashrc':
      'case $- in *i*) PATH=~/.nvm/versions/node/v1/bin:$PATH; export GOPROXY=https://me:hidden@go.test MY_TOKEN=hidden;; esac\n',
    '.gitconfig': '[user]\nname = a\nemail = a@b.test\n',
  })
  mkdirSync(join(userHome, '.nvm/versions/node/v1/bin'), { recursive: true })
  symlinkSync(process.execPath, join(userHome, '.nvm/versions/node/v1/bin/node'))
  return { folder, userHome, drive, close: () => rmSync(top, { recursive: true, force: true, maxRetries: 5 }) }
}
