// A process tree on Windows is a job object, which the system ends when its last handle closes: also if the kernel is killed.
import koffi from 'koffi'
import type { Environment } from '#sdk'
import { startProgram } from '#sdk/node/programs'
import type { Input, ProcessTree } from './process-tree.ts'

const EXTENDED_LIMIT_INFORMATION = { kind: 9, bytes: 144, flagsAt: 16 }
const KILL_ON_JOB_CLOSE = 0x2000
const SET_QUOTA_AND_TERMINATE = 0x0100 | 0x0001

const kernel32 = koffi.load('kernel32.dll')
const createJob = kernel32.func('intptr_t CreateJobObjectW(void *, void *)')
const setLimits = kernel32.func('int SetInformationJobObject(intptr_t, int, void *, uint32_t)')
const openProcess = kernel32.func('intptr_t OpenProcess(uint32_t, int, uint32_t)')
const assign = kernel32.func('int AssignProcessToJobObject(intptr_t, intptr_t)')
const terminate = kernel32.func('int TerminateJobObject(intptr_t, uint32_t)')
const close = kernel32.func('int CloseHandle(intptr_t)')

function newJob(): number {
  const { kind, bytes, flagsAt } = EXTENDED_LIMIT_INFORMATION
  const limits = Buffer.alloc(bytes)
  limits.writeUInt32LE(KILL_ON_JOB_CLOSE, flagsAt)
  const job: number = createJob(null, null)
  if (!job || !setLimits(job, kind, limits, bytes)) throw new Error('Windows would not make a job object.')
  return job
}

/** The program is an absolute path. */
export function startTree(argv: string[], cwd: string, env: Environment, stdin: Input): ProcessTree {
  const root = startProgram(argv, { cwd, env, stdio: [stdin, 'pipe', 'pipe'] })
  let job: number | undefined

  if (root.pid !== undefined) {
    job = newJob()
    const process: number = openProcess(SET_QUOTA_AND_TERMINATE, 0, root.pid)
    assign(job, process)
    close(process)
  }

  function release(): void {
    if (job === undefined) return
    terminate(job, 1)
    close(job)
    job = undefined
    root.kill()
  }

  return { root, end: async () => release(), release }
}
