import {
  type Context,
  narrowerMode,
  type PermissionMode,
  type Preset,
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
  apply(state, { type, data }) {
    if (type === 'session/imported') return {}
    return type === 'session/choices' ? { ...state, ...data } : state
  },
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
    // Not injected, because the presets need this service to tell which one a session has.
    const find = (id: string): Preset | undefined => (cwd === undefined ? undefined : ctx.get('presets')?.find(id))
    const inForce = (): Preset | undefined => find(pick(preset, chosen.preset))

    /** A preset that only the workspace named can narrow what the user would have had, and never widen it. */
    function presetMode(): PermissionMode {
      const users = find(preset.flag() ?? chosen.preset ?? preset.get())?.mode ?? mode.get()
      return narrowerMode(users, inForce()?.mode ?? users)
    }

    // Each setting is checked against its file on every read, so only those that are wanted are read.
    return {
      ...chosen,
      get model() {
        return pick(model, chosen.model ?? inForce()?.model)
      },
      get reasoningEffort() {
        return pick(effort, chosen.reasoningEffort)
      },
      get preset() {
        return pick(preset, chosen.preset)
      },
      get mode() {
        return mode.flag() ?? chosen.mode ?? presetMode()
      },
    }
  }

  ctx.provide('sessionOptions', {
    of: (session) => resolve(sessionProjections.stateOf(session, 'choices'), session.header.cwd),
    defaults: (cwd, chosen = {}) => resolve(chosen, cwd),
  } satisfies SessionOptionsService)
}
