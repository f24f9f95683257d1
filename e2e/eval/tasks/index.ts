import type { Task } from '../task.ts'
import { CHORES } from './chores.ts'
import { CODE } from './code.ts'
import { HARD_CODE } from './hard-code.ts'
import { OFFICE } from './office.ts'
import { REAL_PACKAGE } from './real-package.ts'

export const TASKS: Task[] = [...CHORES, ...CODE, ...OFFICE, ...REAL_PACKAGE, ...HARD_CODE]
