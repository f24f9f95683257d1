// The places that every confined process sees, and those that none does.
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'

const words = (text: string): string[] => text.trim().split(/\s+/)

/** Programs, libraries and their settings. Not /run, /var or /tmp, where the machine's sockets are. */
export const SYSTEM_FOLDERS = words(
  process.platform === 'darwin'
    ? `/bin /sbin /usr /opt /nix /etc /Applications /System/Library /System/Cryptexes /System/Volumes/Preboot
      /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Library/Fonts /Library/Preferences
      /Library/Perl /Library/Python /Library/Ruby /Library/TeX /var/db/timezone /var/db/dyld /var/select
      /System/iOSSupport /Library/Filesystems/NetFSPlugins /var/db/DarwinDirectory /var/db/eligibilityd`
    : `/bin /sbin /lib /lib32 /lib64 /libx32 /usr /etc /opt /sys /snap /nix/store /gnu/store /run/current-system
      /var/cache/fontconfig /var/lib/dpkg /var/lib/rpm /var/lib/ca-certificates /var/lib/libreoffice /var/lib/texmf
      /var/lib/ghc /var/lib/gems /var/spool/libreoffice`,
)

const SYSTEM_SECRETS = words('/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/ssh /usr/src')

const USER_SECRETS = [
  ...words(`.ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pypirc .pgpass .vault-token .password-store .pki
  .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .Xauthority
  .config/gcloud .config/gh .config/glab-cli .config/op .config/rclone .config/git/credentials
  .codex/auth.json .claude/.credentials.json .cache/huggingface/token .bash_history .zsh_history
  .local/share/keyrings .local/share/kwalletd .mozilla .config/google-chrome .config/chromium .config/microsoft-edge
  Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages`),
  ...['Google/Chrome', 'Firefox', 'Microsoft Edge'].map((browser) => `Library/Application Support/${browser}`),
]

const STARTUP_FILES = words(`.gitconfig .config/git .profile .bashrc .bash_profile .zshenv .zprofile .zshrc .config/fish
  .config/autostart .config/systemd Library/LaunchAgents`)

export function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(folder, path))
}

/** What stays out of sight when a folder around it is opened, as when the user's home is the workspace. */
export function secretsOf(userHome: string): string[] {
  return [...SYSTEM_SECRETS, ...USER_SECRETS.map((name) => join(userHome, name))]
}

/** What runs later, outside the sandbox. It matters when the user's home is writable. */
export function startupFilesOf(userHome: string): string[] {
  return STARTUP_FILES.map((name) => join(userHome, name))
}
