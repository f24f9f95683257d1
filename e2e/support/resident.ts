import { onTestFinished } from 'vitest'
import { reachResident } from '#sdk/node/resident'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { startCli } from './cli.ts'
import type { Scene } from './scene.ts'

/** A `bridle serve` on the scene's home, and a client of it that stands for another device. */
export async function startResident(scene: Scene) {
  const serving = startCli(scene, ['serve'])
  async function kill() {
    serving.child.kill('SIGKILL')
    await serving.finished
  }
  onTestFinished(kill)
  await serving.printed(/token=/)
  const socket = (await reachResident(scene.home))!
  socket.on('error', () => {})
  const device = createRpcClient()
  device.attach(channelOf(socket))
  return { device, kill }
}
