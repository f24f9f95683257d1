import {
  type Context,
  type Projection,
  type Setting,
  type SessionChoices,
  type SessionOptions,
  type SessionOptionsService,
} from '#sdk'
import { SessionChoiceSchemas } from '#sdk/choices'

export const name = 'session-options'
export const inject = ['settings', 'sessionProjections']

const choices: Projection<'choices'> = {
  key: 'choices',
  stateVersion: 1,
  init: () => ({}),
  apply: (state, { type, data }) => (type === 'session/choices' ? { ...state, ...data } : state),
}

export function apply(ctx: Context): void {
  const { settings, sessionProjections } = ctx
  const schemas = SessionChoiceSchemas
  const model = settings.define({ key: 'model', schema: schemas.model.optional(), workspace: true })
  const effort = settings.define({
    key: 'reasoningEffort',
    schema: schemas.reasoningEffort.optional(),
    workspace: true,
  })
  const preset = settings.define({ key: 'preset', schema: schemas.preset.default('standard'), workspace: true })
  const mode = settings.define({ key: 'mode', schema: schemas.mode.default('ask') })
  sessionProjections.register(choices)

  function resolve(chosen: SessionChoices, cwd?: string): SessionOptions {
    const pick = <Value>(setting: Setting<Value>, choice?: Value): Value => setting.flag() ?? choice ?? setting.get(cwd)
    return {
      model: pick(model, chosen.model),
      reasoningEffort: pick(effort, chosen.reasoningEffort),
      preset: pick(preset, chosen.preset),
      mode: pick(mode, chosen.mode),
    }
  }

  ctx.provide('sessionOptions', {
    of: (session) => resolve(sessionProjections.stateOf(session, 'choices'), session.header.cwd),
    defaults: (cwd) => resolve({}, cwd),
  } satisfies SessionOptionsService)
}
