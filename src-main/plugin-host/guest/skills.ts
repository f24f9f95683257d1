import type { Context } from '@deepseek-ai/cordis'
import type { Disposer, Skill } from '#sdk'
import { register } from './kernel.ts'
import { activity } from './status.ts'

type DshSkill = Skill & { whenToUse?: string; resourceBase?: { path?: string } }

interface Provider {
  list(options: object): Promise<object[] | { candidates: object[] }>
  get(candidate: object, options: object): Promise<DshSkill | undefined>
}

function registerSkill(ctx: Context, { name, description, whenToUse, content, resourceBase }: DshSkill): Disposer {
  const spec = {
    name,
    description: [description, whenToUse].filter(Boolean).join(' '),
    content,
    folder: resourceBase?.path,
  }
  return register(ctx, 'skill', spec, {})
}

/** Its skills are read at once, and again whenever it says that they have changed. */
function registerProvider(ctx: Context, create: (control: object) => Provider): Disposer {
  const ending = new AbortController()
  const { signal } = ending
  let disposers: Disposer[] = []
  let latest: Promise<unknown> = Promise.resolve()
  const clear = (): void => disposers.splice(0).forEach((dispose) => dispose())

  async function read(): Promise<void> {
    const listed = await provider.list({ signal })
    const candidates = Array.isArray(listed) ? listed : listed.candidates
    const found = await Promise.all(candidates.map((candidate) => provider.get(candidate, { signal })))
    clear()
    disposers = found.flatMap((skill) => {
      try {
        return skill && !signal.aborted ? registerSkill(ctx, skill) : []
      } catch (error) {
        ctx.logger.warn(`The skill ${skill?.name} is left out.`, error)
        return []
      }
    })
  }

  function invalidate(): void {
    const reading = (latest = latest.then(read).catch(activity.fail))
    activity.settingUp.add(reading)
    void reading.then(() => activity.settingUp.delete(reading))
  }

  const provider = create({ signal, invalidate })
  invalidate()
  return ctx.effect(() => () => (ending.abort(), clear()))
}

export const skills = { register: registerSkill, registerProvider }
