import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { startKernel } from '#test/kernel.ts'

async function withLateNamespace() {
  const k = await startKernel()
  const loading = Promise.withResolvers()
  const heard = []
  const answer = (name) => k.ctx.rpc.method(name, z.object({}), () => heard.push(name))
  const register = vi.fn<() => Promise<void>>(() => loading.promise.then(() => void answer('late.ask')))
  k.ctx.rpc.onDemand('late', register)
  answer('early.ask')
  return { client: k.windowClient(), loading, heard, register }
}

test('a namespace is loaded once, on its first use, and no later request overtakes that one', async () => {
  const { client, loading, heard, register } = await withLateNamespace()
  await client.call('early.ask', {})
  expect(register).not.toHaveBeenCalled()

  const answers = Promise.all(['late.ask', 'early.ask', 'late.ask'].map((name) => client.call(name, {})))
  await vi.waitFor(() => expect(register).toHaveBeenCalled())
  loading.resolve()
  await answers
  await client.call('late.ask', {})

  expect(heard).toEqual(['early.ask', 'late.ask', 'early.ask', 'late.ask', 'late.ask'])
  expect(register).toHaveBeenCalledOnce()
})

test('a namespace that fails to load holds up nothing else', async () => {
  const { client, loading } = await withLateNamespace()
  const late = client.call('late.ask', {})
  const early = client.call('early.ask', {})
  loading.promise.catch(() => {})
  loading.reject(new Error('A file is missing.'))

  await expect(late).rejects.toThrow('No plugin serves "late.ask".')
  expect(await early).toBe(1)
})
