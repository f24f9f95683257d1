import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  en: {
    bash: 'Run',
    job_output: 'Check job',
    job_kill: 'Stop job',
    blocked: 'The sandbox blocked this command',
    maybeBlocked: 'The sandbox may have blocked this command',
    hosts: 'Connecting to',
    write: 'Writing to',
    unconfined: 'It seems to need a socket or a direct connection.',
    rerun: 'Rerun with access…',
    rerunUnconfined: 'Rerun outside the sandbox…',
    rerunning: 'Running again with wider access…',
    reran: 'Ran again with wider access',
    notReran: 'The rerun did not finish',
  },
  zh: {
    bash: '运行',
    job_output: '查看后台任务',
    job_kill: '停止后台任务',
    blocked: '沙箱拦截了这条命令',
    maybeBlocked: '沙箱可能拦截了这条命令',
    hosts: '连接',
    write: '写入',
    unconfined: '它似乎需要套接字或直接联网。',
    rerun: '授权后重新运行…',
    rerunUnconfined: '在沙箱外重新运行…',
    rerunning: '正在放宽权限重新运行…',
    reran: '已放宽权限重新运行',
    notReran: '重新运行未完成',
  },
})
