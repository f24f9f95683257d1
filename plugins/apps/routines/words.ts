import type { Standby } from '#sdk'
import type { RunState } from './routine.ts'

export interface Words {
  standby(routines: number): Standby
  states: Record<RunState, string>
  denied(calls: number): string
  proposal: string
}

/** What the tray and notifications say, with no window to word it. */
export const WORDS: Record<'en' | 'zh', Words> = {
  en: {
    standby: (routines) => ({
      summary: routines === 1 ? 'Bridle has 1 active routine' : `Bridle has ${routines} active routines`,
      show: 'Show Bridle',
      quit: 'Quit and stop routines',
    }),
    states: {
      running: 'Running',
      waiting: 'Waiting: another Bridle process is using this bot’s conversation',
      done: 'Done',
      failed: 'Failed',
      stopped: 'Stopped before it was finished',
      interrupted: 'Interrupted when Bridle closed, and not run again',
    },
    denied: (calls) => (calls === 1 ? 'One of its calls was denied.' : `${calls} of its calls were denied.`),
    proposal: 'A routine is waiting for you to confirm it',
  },
  zh: {
    standby: (routines) => ({
      summary: `Bridle 有 ${routines} 个已启用的例行任务`,
      show: '显示 Bridle',
      quit: '退出并停止例行任务',
    }),
    states: {
      running: '运行中',
      waiting: '等待中：另一个 Bridle 进程正在使用这个机器人的对话',
      done: '已完成',
      failed: '失败',
      stopped: '未完成就停止了',
      interrupted: '因 Bridle 关闭而中断，未重新运行',
    },
    denied: (calls) => `有 ${calls} 次调用被拒绝。`,
    proposal: '有一个例行任务等你确认',
  },
}
