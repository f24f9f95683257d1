import { setTimeout as sleep } from 'node:timers/promises'
import { type BirpcReturn, createBirpc } from 'birpc'
import { MessageChannelMain, type UtilityProcess, utilityProcess, type WebContents } from 'electron'
import { shipped } from '../kernel/places.ts'
import {
  HOST_PORT,
  type MainFunctions,
  type ShellFunctions,
  NEW_CLIENT,
  type SupervisedFunctions,
} from '../kernel/supervision.ts'
import { forgetLaunch } from '../kernel/user-environment.ts'

/** More deaths than this within the period, and restarting is left to the user. */
const CRASH_LOOP = { deaths: 5, periodMs: 30_000 }
const STOP_TIMEOUT_MS = 5000

interface Running {
  child: UtilityProcess
  remote: BirpcReturn<SupervisedFunctions, MainFunctions>
}

function startPluginHost(kernel: UtilityProcess): void {
  const { port1, port2 } = new MessageChannelMain()
  utilityProcess
    .fork(shipped('out/host/host.cjs'), [], { serviceName: 'Bridle plugin host' })
    .postMessage(HOST_PORT, [port1])
  kernel.postMessage(HOST_PORT, [port2])
}

/** Keeps the kernel's process alive, and gives each window a port straight to it. */
export class Supervisor {
  private readonly windows = new Set<WebContents>()
  private running?: Running
  private deaths: number[] = []
  private stopping = false
  /** Taken before the toolkit starts, which sets variables of its own. */
  private readonly environment = { ...process.env }

  constructor(private readonly desktop: ShellFunctions) {
    forgetLaunch(this.environment)
  }

  start(): Running {
    if (this.running) return this.running
    const child = utilityProcess.fork(shipped('out/main/kernel.cjs'), [], { serviceName: 'Bridle kernel' })
    let failure: string | undefined
    const remote = createBirpc<SupervisedFunctions, MainFunctions>(
      { ...this.desktop, failed: (reason) => void (failure = reason), startPluginHost: () => startPluginHost(child) },
      {
        post: (message) => child.postMessage(message),
        on: (receive) => child.on('message', receive),
        timeout: -1,
      },
    )
    const { BRIDLE_HOME } = process.env
    void remote.start.asEvent({ ...this.environment, ...(BRIDLE_HOME && { BRIDLE_HOME }) })
    child.once('exit', (code) => {
      this.running = undefined
      remote.$close()
      this.desktop.setWork(null)
      this.desktop.setStandby(null)
      if (!this.stopping) this.afterDeath(failure, code)
    })
    return (this.running = { child, remote })
  }

  connect(window: WebContents): void {
    if (this.stopping) return
    if (!this.windows.has(window)) window.once('destroyed', () => this.windows.delete(window))
    this.windows.add(window)
    const { port1, port2 } = new MessageChannelMain()
    this.start().child.postMessage(NEW_CLIENT, [port1])
    window.postMessage('kernel-port', null, [port2])
  }

  async stop(): Promise<void> {
    this.stopping = true
    const { running } = this
    await Promise.race([running?.remote.stop(), sleep(STOP_TIMEOUT_MS)]).catch(() => {})
    running?.child.kill()
  }

  private afterDeath(failure: string | undefined, code: number): void {
    const now = Date.now()
    this.deaths = [...this.deaths.filter((time) => now - time < CRASH_LOOP.periodMs), now]
    const looping = this.deaths.length > CRASH_LOOP.deaths
    const reason =
      failure ?? (looping ? `The kernel keeps stopping (exit code ${code}). Run bridle doctor.` : undefined)
    for (const window of this.windows) window.send('kernel-down', reason)
    if (reason) return
    this.start()
    for (const window of this.windows) this.connect(window)
  }
}
