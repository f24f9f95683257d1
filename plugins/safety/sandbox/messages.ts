import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    on: 'Sandbox on',
    off: 'Sandbox off',
    unavailable: 'No sandbox',
    'on.about':
      'Commands run under {{backend}}. They can write only in the workspace and a private temporary folder, reach only the hosts that you grant, and cannot read your keys. Anything wider asks first.',
    'readOnly.about':
      'Commands run under {{backend}}. This session is read-only, so they can write only in a private temporary folder. They reach only the hosts that you grant, and cannot read your keys.',
    'off.about': 'This session has full access, so commands run with all of yours. Pick another mode to confine them.',
    'unavailable.about': 'Commands run with all your access, so each one asks first, except with full access.',
    platform: 'This system has no sandbox',
    missing: 'A program that the sandbox needs is missing',
    blocked: 'This system blocks bubblewrap',
    failed: 'The sandbox failed its trial',
    'platform.remedy': 'Bridle has none for {{detail}}. For one, run it in WSL 2 or on Linux, on x64 or arm64.',
    'missing.remedy': 'Install it (sudo apt install {{detail}}), then restart Bridle.',
    'blocked.remedy':
      'On Ubuntu 24.04 and later, give it an AppArmor profile with "userns," as docs/sandbox.md shows. Elsewhere, allow unprivileged user namespaces. Then restart Bridle. ({{detail}})',
    'failed.remedy': 'Update it, then restart Bridle. ({{detail}})',
  },
  zh: {
    on: '沙箱已开启',
    off: '沙箱已关闭',
    unavailable: '没有沙箱',
    'on.about':
      '命令在 {{backend}} 中运行：只能写入工作区和专用的临时文件夹，只能连接你允许的主机，也读不到你的密钥。需要更多权限时会先询问。',
    'readOnly.about':
      '命令在 {{backend}} 中运行。当前会话为只读，命令只能写入专用的临时文件夹，只能连接你允许的主机，也读不到你的密钥。',
    'off.about': '当前会话为完全访问，命令将以你的全部权限运行。选择其他模式即可启用沙箱。',
    'unavailable.about': '命令将以你的全部权限运行，因此除完全访问模式外，每条命令都会先询问。',
    platform: '此系统不支持沙箱',
    missing: '缺少沙箱所需的程序',
    blocked: '此系统禁止 bubblewrap 运行',
    failed: '沙箱未通过试运行',
    'platform.remedy': 'Bridle 在 {{detail}} 上没有沙箱。如需沙箱，请在 x64 或 arm64 的 WSL 2 或 Linux 中运行。',
    'missing.remedy': '请安装（sudo apt install {{detail}}），然后重启 Bridle。',
    'blocked.remedy':
      '在 Ubuntu 24.04 及更高版本上，请按 docs/sandbox.md 为它添加含“userns,”的 AppArmor 配置；其他系统请允许非特权用户命名空间。然后重启 Bridle。（{{detail}}）',
    'failed.remedy': '请更新沙箱程序，然后重启 Bridle。（{{detail}}）',
  },
})
