import type { RunningWork } from '#sdk'

export interface Words {
  work(running: number): RunningWork
  finished: string
  stopped: string
  approval: string
}

/** The kernel words these itself, because they are needed most when no window is open. */
export const WORDS: Record<'en' | 'zh', Words> = {
  en: {
    work: (running) => ({
      summary: running === 1 ? 'Bridle is working on a task' : `Bridle is working on ${running} tasks`,
      consequence: 'Quitting stops the work. You can continue it later.',
      show: 'Show Bridle',
      quit: 'Quit',
      cancel: 'Keep working',
    }),
    finished: 'Finished',
    stopped: 'Stopped before it was finished',
    approval: 'Needs your approval',
  },
  zh: {
    work: (running) => ({
      summary: `Bridle 正在处理 ${running} 个任务`,
      consequence: '退出会停止这些任务，之后可以继续。',
      show: '显示 Bridle',
      quit: '退出',
      cancel: '继续运行',
    }),
    finished: '已完成',
    stopped: '未完成就停止了',
    approval: '需要你的批准',
  },
}
